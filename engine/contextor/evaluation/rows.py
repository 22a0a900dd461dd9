"""Read a data set: JSON Lines with `intent` and `snippet`."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from contextor.context.compiling import parse_quietly
from contextor.errors import ContextorError

Item = TypeVar("Item")
_DEV_PERCENT = 9


class Row(NamedTuple):
    intent: str
    snippet: str
    question_id: int | None = None

    @property
    def question(self) -> int | str:
        return self.intent if self.question_id is None else self.question_id


def read_json_lines(path: Path, convert: Callable[[dict[str, Any]], Item]) -> list[Item]:
    items = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            if not isinstance(fields, dict):
                raise ValueError("a row must be a JSON object")
            items.append(convert(fields))
        except json.JSONDecodeError as error:
            raise ContextorError(f"{path}, line {number}: not JSON: {error.msg}") from error
        except ValueError as error:
            raise ContextorError(f"{path}, line {number}: {error}") from error
    if not items:
        raise ContextorError(f"{path} has no rows")
    return items


def read_rows(folder: Path, name: str) -> list[Row]:
    path = folder / f"{name}.jsonl"
    if not path.is_file():
        raise ContextorError(f"{path} is missing: docs/training.md says where to get the data")
    return read_json_lines(path, _row)


def is_dev(row: Row) -> bool:
    """Whole questions go to one side, since their rows are near copies of each other."""
    return zlib.crc32(str(row.question).encode()) % 100 < _DEV_PERCENT


def _row(fields: dict[str, Any]) -> Row:
    intent, snippet = fields.get("rewritten_intent") or fields.get("intent"), fields.get("snippet")
    if not isinstance(intent, str) or not intent.strip():
        raise ValueError("`intent` must be some text")
    if not isinstance(snippet, str) or not snippet.strip():
        raise ValueError("`snippet` must be some code")
    if not isinstance(fields.get("question_id"), int | None):
        raise ValueError("`question_id` must be a whole number")
    try:
        parse_quietly(snippet)
    except SyntaxError as error:
        raise ValueError(f"`snippet` is not Python: {error.msg}") from error
    return Row(" ".join(intent.split()), snippet, fields.get("question_id"))
