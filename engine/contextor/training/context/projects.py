"""Examples from a real project: statements under their authors' comments, and function bodies."""

import ast
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from contextor.context.compiling import parse_quietly
from contextor.context.lines import indent_of, plain_lines
from contextor.context.style import read_style
from contextor.context.syntax import parse
from contextor.document.page import DEFINITIONS, INDENT, Page, holders_of, level_of, respaced
from contextor.index.related import Project, Shelf
from contextor.index.statements import statements_of
from contextor.sources.context.prompt import Site
from contextor.training.context.answers import blocks_of, code_of, end_of, first_line, paragraph
from contextor.training.context.hints import hint_for
from contextor.workspace.files import source_of
from contextor.workspace.store import Store

REQUESTS, REMARKS, HINTS, BODIES = KINDS = "requests", "remarks", "hints", "bodies"
_NOT_ENGLISH = re.compile(
    r"(?i)todo|fixme|xxx|note\b|noqa|pylint|type:|pragma|copyright|gh[- #]|http|[={}\[\]]|---|###"
)
_EXPLAINING = re.compile(
    r"(?i)(the|this|these|we|it|its|an?|in|for|when|there|see|no|not|all|some|as|but|since|so)\b"
    r"|(?!check|if|make sure|ensure|verify).*\b(is|are|was|has|have|should|must|will|can|may"
    r"|might|would|we|because|since|doesn't|needs?)\b"
)
_NEVER_ASKED = (ast.Import, ast.ImportFrom, ast.Pass, *DEFINITIONS)
_MOST_LINES, _MOST_STATEMENTS, _LONGEST_CODE = 9, 4, 420


class Task(NamedTuple):
    kind: str
    site: Site
    project: Project
    code: str


class _Spot(NamedTuple):
    kind: str
    comment: str
    start: int  # The comment's first line.
    answer: Sequence[ast.stmt]
    block_end: int


def project_tasks(
    paths: Sequence[Path], most: dict[str, int], rng: random.Random
) -> Iterator[Task]:
    """At most so many of each kind. A task's project is good only until the last one is taken."""
    with closing(Store(None)) as store:
        table, counts, seen = store.statements, Counter[str](), set()
        for path in paths:
            text = source_of(path)
            table.replace(path, statements_of(parse(text), plain_lines(text)))
        left = dict.fromkeys(paths)
        for path in paths:
            share = {kind: -((counts[kind] - most[kind]) // len(left)) for kind in most}
            del left[path]
            if not (parsed := _parsed(path)):
                continue
            lines, module = parsed
            spots = [spot for spot in _spots(lines, module) if spot.kind in most]
            # Real comments are scarce, so none is passed over. The rest are spread over the files.
            share[REQUESTS] = most.get(REQUESTS, 0) - counts[REQUESTS]
            chosen = []
            for spot in rng.sample(spots, len(spots)):
                if share[spot.kind] <= 0:
                    continue
                code = code_of(spot.answer, lines)
                if len(code) <= _LONGEST_CODE and (spot.comment, code) not in seen:
                    seen.add((spot.comment, code))
                    share[spot.kind] -= 1
                    counts[spot.kind] += 1
                    chosen.append((spot, code))
            if chosen:
                own = statements_of(parse("\n".join(lines)), lines)
                project = Project(own, [Shelf(table, set(table.ids_in([path])))])
                page = Page(lines, module)
                for spot, code in chosen:
                    yield Task(spot.kind, _site(spot, page, path, rng), project, code)


def _parsed(path: Path) -> tuple[list[str], ast.Module] | None:
    lines = plain_lines(text := source_of(path))
    unit = read_style(text, lines).indent_unit
    lines = [*(respaced(line, unit) for line in lines), ""]
    with suppress(SyntaxError, ValueError, RecursionError):
        return lines, parse_quietly("\n".join(lines))
    return None


def _site(spot: _Spot, page: Page, path: Path, rng: random.Random) -> Site:
    """Half of the time the rest of the block is missing too, as if it were yet to be written."""
    kind, comment, start, answer, block_end = spot
    gap = range(start, block_end if rng.random() < 0.5 else end_of(answer))
    holders = holders_of(page.module, first_line(answer[0]))
    if kind == HINTS:
        comment = hint_for(answer[0], "".join(page.lines[max(start - 25, 0) : start]), rng)
    elif rng.random() < 0.4:
        comment = comment[:1].lower() + comment[1:].rstrip(".")
    level = level_of(" " * answer[0].col_offset, INDENT)
    return Site(page, gap, holders, level, comment, str(path), kind == BODIES)


def _spots(lines: Sequence[str], module: ast.Module) -> Iterator[_Spot]:
    for owner, block in blocks_of(module):
        end = end_of(block)
        for number, statement in enumerate(block):
            if not may_be_asked(statement, lines):
                continue
            start = first = first_line(statement)
            while start and lines[start - 1].startswith(" " * statement.col_offset + "#"):
                start -= 1
            comment = " ".join(line.strip().lstrip("#").strip() for line in lines[start:first])
            is_function = isinstance(owner, ast.FunctionDef | ast.AsyncFunctionDef)
            if 3 < len(comment) < 130 and not _NOT_ENGLISH.search(comment):
                whole = paragraph(block[number : number + _MOST_STATEMENTS + 1], lines)
                is_short = len(whole) <= _MOST_STATEMENTS and end_of(whole) - first <= _MOST_LINES
                fits = len(comment) < 90 and len(whole) <= 1 + len(comment) // 28
                kind = REQUESTS if is_short and fits and is_a_request(comment) else REMARKS
                yield _Spot(kind, comment, start, whole if is_short else [statement], end)
            elif number == 1 and is_function and (docstring := ast.get_docstring(owner)):  # type: ignore[arg-type]
                if end - first <= _MOST_LINES:
                    yield _Spot(BODIES, docstring, start, block[1:], end)
            elif not comment and end_of([statement]) - first <= 4:
                yield _Spot(HINTS, "", start, [statement], end)


def is_a_request(comment: str) -> bool:
    return not (_NOT_ENGLISH.search(comment) or _EXPLAINING.match(comment))


def may_be_asked(statement: ast.stmt, lines: Sequence[str]) -> bool:
    line = lines[statement.lineno - 1]
    is_alone = len(indent_of(line)) == statement.col_offset and not line.lstrip().startswith("elif")
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    is_short = end_of([statement]) - statement.lineno < _MOST_LINES
    return is_alone and is_short and not is_text and not isinstance(statement, _NEVER_ASKED)
