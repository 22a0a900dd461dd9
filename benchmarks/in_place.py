"""Development cases from real applications: a statement is taken from under its author's comment.

`DATA/projects` holds those of projects.txt. Nothing of them is run. An answer counts as right if it
is the author's, but for the names that it makes up.
"""

import ast
import random
import re
import statistics
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from cases import Case
from contextor.checks.equivalence import essence_of
from contextor.checks.names import bound_names, rename
from contextor.context.comment import comment_at
from contextor.context.compiling import parse_quietly
from contextor.context.lines import indent_of, is_code, plain_lines
from contextor.training.context.answers import blocks_of, end_of
from contextor.training.context.projects import is_a_request, may_be_asked
from contextor.workspace.files import source_of

_FROM_A_PROJECT, _FROM_A_FILE = 260, 8
_COMMENTS_FROM_A_PROJECT = 15
_LARGEST_FILE, _MOST_LINES = 150_000, 5


def in_place_cases(data: Path) -> list[Case]:
    return list(_sampled(data, "in_place", _cases_in, _FROM_A_PROJECT))


def answered_comments(data: Path) -> list[Case]:
    """Comments of any kind with their code still under them, so that no code is wanted."""
    return list(_sampled(data, "answered", _comments_in, _COMMENTS_FROM_A_PROJECT))


def _sampled(
    data: Path, name: str, cases_in: Callable[[str, random.Random], Iterator[Case]], most: int
) -> Iterator[Case]:
    """A project's cases have one number, which puts them in one fold of a cross-validation."""
    folder = data / "projects"
    installed = sorted(distributions(path=[str(folder)]), key=lambda found: found.name.lower())
    if not installed:
        raise SystemExit(f"{folder} has no projects: docs/evaluation.md says how to fill it")
    for number, found in enumerate(installed):
        files = sorted(file for file in found.files or () if file.suffix == ".py")
        package = statistics.mode(file.parts[0] for file in files)
        rng, own = random.Random(found.name), {}
        for path in (folder / file for file in files if file.parts[0] == package):
            text = source_of(path)
            in_file = list(cases_in(text, rng)) if len(text) < _LARGEST_FILE else []
            for case in rng.sample(in_file, min(len(in_file), _FROM_A_FILE)):
                own[case["comment"].lower()] = case | {"path": path, "project": folder / package}
        for case in rng.sample(list(own.values()), min(len(own), most)):
            yield case | {"set": name, "number": number}


def _comments_in(text: str, rng: random.Random) -> Iterator[Case]:
    lines = plain_lines(text)
    numbers = [n for n, line in enumerate(lines) if line.lstrip().startswith("#")]
    for number in rng.sample(numbers, min(len(numbers), 1)):
        if comment := comment_at(lines, number):
            line = comment.last_line
            with_enter = [*lines[: line + 1], indent_of(lines[line]), *lines[line + 1 :]]
            yield {"comment": comment.text, "text": "\n".join(with_enter), "line": line}


def is_the_authors(case: Case, code: str) -> bool:
    known = set(
        re.findall(r"\w+", re.sub("#.*", "", "\n".join(case["text"].split("\n")[: case["line"]])))
    )
    return bool(_essence(code, known) == _essence(case["reference"], known))


def _essence(code: str, known: set[str]) -> object:
    module = parse_quietly(code)
    if isinstance(last := module.body[-1], ast.AnnAssign) and last.value:
        module.body[-1] = ast.Assign([last.target], last.value)
    for number, name in enumerate(n for n in dict.fromkeys(bound_names(module)) if n not in known):
        rename(module, name, f"_{number}")
    return essence_of(module, chosen_names=())


def _cases_in(text: str, rng: random.Random) -> Iterator[Case]:
    """In half of them the rest of the block is missing too."""
    lines, blocks = [*plain_lines(text), ""], []
    with suppress(SyntaxError, ValueError, RecursionError):
        blocks = list(blocks_of(parse_quietly(text)))
    for owner, block in blocks:
        for statement in block if not isinstance(owner, ast.ClassDef) else ():
            line, end = statement.lineno - 2, end_of([statement])
            comment = re.fullmatch(
                rf"\s{{{statement.col_offset}}}# ?(\S+(?: +\S+){{2,13}}) *", lines[line]
            )
            is_alone = not lines[line - 1].lstrip().startswith("#") and (
                statement is block[-1] or not is_code(lines[end])
            )
            if not (
                comment and is_alone and is_a_request(comment[1]) and may_be_asked(statement, lines)
            ):
                continue
            below = lines[rng.choice([end, end_of(block)]) :]
            rest = "\n".join([*lines[: line + 1], "", *below])
            if end - statement.lineno < _MOST_LINES and _can_be_guessed(statement, rest):
                yield {
                    "comment": comment[1],
                    "text": rest,
                    "line": line,
                    "reference": ast.unparse(statement),
                }


def _can_be_guessed(statement: ast.stmt, text: str) -> bool:
    values = (node.value for node in ast.walk(statement) if isinstance(node, ast.Constant))
    return all(value in (None, 0, 1, ...) or str(value).strip() in text for value in values)
