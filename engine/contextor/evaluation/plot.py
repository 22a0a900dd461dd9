"""Draw scores against the lengths of comments and code (the paper's Figure 11)."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from contextor.evaluation.report import LENGTHS

_MEASURES = {"bleu": "BLEU", "codebleu": "CodeBLEU"}


def save_length_plot(reports: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    """`reports` are of the same rows, by the name for the legend."""
    figure = Figure((9, 3.6), layout="constrained")
    panels = figure.subplots(1, len(LENGTHS), sharey=True)
    for axes, (key, length) in zip(panels, LENGTHS.items(), strict=True):
        for number, (name, report) in enumerate(reports.items()):
            bands = report[key]
            labels = [f"{band['from']} to {band['to']}\n{band['rows']} rows" for band in bands]
            for (measure, title), line in zip(_MEASURES.items(), ("o-", "s--"), strict=True):
                scores = [band[measure] for band in bands]
                axes.plot(labels, scores, line, color=f"C{number}", label=f"{name} {title}".strip())
        axes.set_xlabel(length.title)
        axes.grid(alpha=0.3)
    panels[0].set_ylim(bottom=0)
    panels[0].legend(fontsize="small", ncols=len(reports))
    figure.savefig(path, dpi=110)
