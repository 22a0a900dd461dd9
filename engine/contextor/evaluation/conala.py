"""CoNaLa's dev and test rows."""

from collections.abc import Iterable
from pathlib import Path

from contextor.errors import ContextorError
from contextor.evaluation.rows import Row, is_dev, read_rows
from contextor.recipes.example import Example

SPLITS = ("dev", "test")


def conala_rows(data: Path, split: str) -> list[Row]:
    if split == "test":
        return read_rows(data, "conala-test")
    if not (rows := list(filter(is_dev, read_rows(data, "conala-train")))):
        raise ContextorError(f"conala-train.jsonl in {data} is too small to have dev rows")
    return rows


def examples_of(rows: Iterable[Row]) -> list[Example]:
    """With an empty scope."""
    return [Example("", row.intent, row.snippet) for row in rows]
