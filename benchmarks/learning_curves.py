"""Plot accuracy against corpus size and training length.

    python benchmarks/learning_curves.py DATA RUNS [--exclude FILE] [--bfloat16]

Each point is a generator trained from MiniLM on the default mix, scaled to its length, and scored
alone, in its own order, on every third development case. The longest run is the shipped model.
The same command resumes.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt

from cases import Case, cases_in_workspaces
from collect import Setup, collect
from contextor.recipes.corpus import read_corpus
from contextor.seq2tree.checkpoint import SHIPPED
from contextor.training.config import DEFAULT_CONFIG, Share, TrainingConfig, read_config
from contextor.training.run import Run
from contextor.training.trainer import train

_SHIPPED_EXAMPLES = 271_000


class Point(NamedTuple):
    recipes: int
    examples: int


def scaled(point: Point, bfloat16: bool) -> TrainingConfig:
    default = read_config(DEFAULT_CONFIG, TrainingConfig)
    whole = sum(share.per_epoch * share.until for share in default.mix.values())
    mix = {
        name: Share(
            per_epoch=round(share.per_epoch * share.until * point.examples / whole),
            first_rows=point.recipes if name == "recipes" else share.first_rows,
        )
        for name, share in default.mix.items()
    }
    return default.model_copy(update={"epochs": 1, "mix": mix, "dev_rows": 1, "bfloat16": bfloat16})


def top1(model: Path) -> float:
    cases: list[Case] = [
        c | {"modules": {}} for c in cases_in_workspaces() if c["set"] == "everyday_dev"
    ][::3]
    outcomes = collect(cases, Setup(str(model), ("seq2tree",), most_options=1, is_quick=True))
    return round(100 * sum(o.is_right for each in outcomes for o in each.options) / len(cases), 1)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--exclude", type=Path, action="append", default=[])
    parser.add_argument("--bfloat16", action="store_true")
    options, everything = parser.parse_args(), len(read_corpus())
    by_size = [Point(everything // part, 24_000) for part in (16, 4, 1)]
    by_length = [Point(everything, examples) for examples in (8_000, 24_000)]
    results = {}
    for point in dict.fromkeys([*by_size, *by_length]):
        run = Run(options.runs / f"{point.recipes}-{point.examples}")
        if not (saved := run.folder / "top1.json").exists():
            config = scaled(point, options.bfloat16)
            train(config, options.data, run, print, excluded=options.exclude)
            saved.write_text(json.dumps(top1(run.model)))
        results[point] = json.loads(saved.read_bytes())
        print(json.dumps(point._asdict() | {"top1": results[point]}), flush=True)
    by_length.append(Point(everything, _SHIPPED_EXAMPLES))
    results[by_length[-1]] = top1(SHIPPED)
    print(json.dumps(by_length[-1]._asdict() | {"top1": results[by_length[-1]]}))
    plot(results, by_size, by_length, options.runs / "learning-curves.png")


def plot(
    results: dict[Point, float], by_size: list[Point], by_length: list[Point], path: Path
) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3), sharey=True, layout="constrained")
    left.set(xlabel=f"Recipes, at {by_size[0].examples:,} examples", ylabel="Top-1 (%)")
    right.set(xlabel="Training examples, with every recipe")
    for axes, points, field in ((left, by_size, "recipes"), (right, by_length, "examples")):
        places = [getattr(point, field) for point in points]
        axes.semilogx(places, [results[point] for point in points], "o-")
        axes.set_xticks(places, [f"{place:,}" for place in places])
        axes.minorticks_off()
        axes.margins(0.15)
        for place, point in zip(places, points, strict=True):
            axes.annotate(
                str(results[point]), (place, results[point]), (-10, 7), textcoords="offset points"
            )
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    main()
