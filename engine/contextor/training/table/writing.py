"""Write the finished rows as Markdown, and plot the main ones."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from contextor.evaluation.answers import Answer
from contextor.evaluation.bleu import bleu, bleu_counts
from contextor.evaluation.bootstrap import Bootstrap, Counts
from contextor.evaluation.conala import SPLITS, conala_rows
from contextor.evaluation.plot import save_length_plot
from contextor.evaluation.report import report
from contextor.training.table.rows import ROWS, Row
from contextor.training.table.table import PLOT, TEXT, Table

_PLOTTED = ("transformer", "lstm", "mined")
_MAIN = ("Dev BLEU", "Dev change", "Test BLEU", "Test change", "Left to right", "Right to left")
_PARTS = ("CodeBLEU", "N-grams", "Weighted", "Syntax", "Data flow", "Precision", "Recall", "F")


def write_table(table: Table) -> str:
    """Returns the text of `table.md`."""
    data = {split: conala_rows(table.data, split) for split in SPLITS}
    done = {row.name: answers for row in ROWS if (answers := table.answers(row))}
    bootstraps = {split: Bootstrap(data[split]) for split in SPLITS}
    reports = {name: report(answers["test"], data["test"]) for name, answers in done.items()}
    main, parts = [], []
    for row in (row for row in ROWS if row.name in done):
        cells = [cell for s in SPLITS for cell in _bleu_cells(row, done, s, bootstraps[s])]
        sides = (reports[row.name][side] for side in ("left_to_right", "right_to_left"))
        main.append([row.title, *cells, *(f"{s['bleu']:.1f}" if s else "" for s in sides)])
        parts.append([row.title, *_part_cells(reports[row.name])])
    text = f"{_markdown(_MAIN, main)}\n{_markdown(_PARTS, parts)}"
    (table.folder / TEXT).write_text(text, "utf-8")
    if plotted := {name: reports[name] for name in _PLOTTED if name in reports}:
        save_length_plot(plotted, table.folder / PLOT)
    return text


def _bleu_cells(
    row: Row, done: Mapping[str, Mapping[str, list[Answer]]], split: str, bootstrap: Bootstrap
) -> list[str]:
    def counts(name: str) -> Counts:
        return [bleu_counts(answer.reference, answer.code) for answer in done[name][split]]

    own, change = bootstrap.estimate(bleu, counts(row.name)), ""
    if row.baseline and row.baseline in done:
        gain = bootstrap.estimate(bleu, counts(row.name), less=counts(row.baseline))
        change = f"{gain.value:+.1f} ({gain.low:.1f} to {gain.high:.1f})"
        change = change if gain.low <= 0 <= gain.high else f"**{change}**"
    return [f"{own.value:.1f} ± {(own.high - own.low) / 2:.1f}", change]


def _part_cells(figures: Mapping[str, Any]) -> list[str]:
    return [f"{value:.1f}" for key in ("codebleu", "words") for value in figures[key].values()]


def _markdown(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [["Model", *titles], ["---", *["---:"] * len(titles)], *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
