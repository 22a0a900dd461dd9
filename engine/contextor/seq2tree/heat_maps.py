"""Draw a trace's attention (the paper's Figure 9), with a row of maps for each direction."""

import warnings
from pathlib import Path

from matplotlib.figure import Figure

from contextor.seq2tree.tracing import Trace

_INCHES_PER_LABEL = 0.19
_MARGIN_INCHES = 1.8
_LONGEST_LABEL = 24
_TITLES = ("on the comment and scope", "on the other direction", "after the noise mask")


def save_heat_maps(trace: Trace, path: Path) -> None:
    maps = [weights for weights in trace.attention if weights is not None]
    actions = [[s.action[:_LONGEST_LABEL] for s in steps] for steps in trace.directions.values()]
    widths = [max(_inches(weights.shape[-1]), 4) for weights in maps]
    figure = Figure((sum(widths), len(actions) * _inches(len(actions[0]))), layout="constrained")
    panels = figure.subplots(len(actions), len(maps), squeeze=False, width_ratios=widths)
    for side, direction in enumerate(trace.directions):
        for column, weights in enumerate(maps):
            axes, read = panels[side, column], actions[1 - side] if column else trace.pieces
            image = axes.imshow(weights[side].numpy(), cmap="Blues", vmin=0, vmax=1, aspect="auto")
            axes.set_title(f"{direction}, {_TITLES[column]}", fontsize=9)
            # A label is the user's text, where `$` starts no formula.
            axes.set_xticks(range(len(read)), read, rotation=90, parse_math=False, fontsize=8)
            axes.set_yticks(range(len(actions[side])), actions[side], parse_math=False, fontsize=8)
    figure.colorbar(image, ax=panels, shrink=0.5)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of missing glyphs.
        figure.savefig(path, dpi=110)


def _inches(labels: int) -> float:
    return _MARGIN_INCHES + _INCHES_PER_LABEL * labels
