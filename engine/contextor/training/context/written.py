"""Examples from the model-written programs, and from pairs of a comment and its code."""

import ast
import copy
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from contextor.context.compiling import parse_quietly
from contextor.context.lines import indent_of, plain_lines
from contextor.context.syntax import parse
from contextor.document.page import INDENT, Page, holders_of
from contextor.index.related import Project, Shelf
from contextor.index.statements import statements_of
from contextor.recipes.example import Example
from contextor.sources.context.prompt import Site
from contextor.training.context.answers import code_of, end_of, first_line
from contextor.training.context.projects import Task
from contextor.training.programs import Program, phrasings_in
from contextor.workspace.store import Store

DEV = "dev"
_AMONG_STRANGERS = 0.25  # The share that see other programs' statements, as in a workspace.


def program_tasks(
    programs: Sequence[Program],
    kind: str,
    is_clean: Callable[[str, str], bool],
    rng: random.Random,
) -> Iterator[Task]:
    """One for each phrasing."""
    with closing(Store(None)) as store:
        table, paths = store.statements, [Path(str(n)) for n in range(len(programs))]
        for path, program in zip(paths, programs, strict=True):
            lines = list(_shown(program.lines, 0.3, rng))
            table.replace(path, statements_of(parse("\n".join(lines)), lines))
        for path, program in zip(paths, programs, strict=True):
            others = Project((), [Shelf(table, set(table.ids_in([path])))])
            for site, code in _program_sites(program, rng):
                if is_clean(site.comment, code):
                    project = others if rng.random() < _AMONG_STRANGERS else Project()
                    yield Task(DEV if program.is_dev else kind, site, project, code)


def pair_tasks(examples: Iterable[Example], kind: str) -> Iterator[Task]:
    for example in examples:
        lines = plain_lines(example.above)
        indent, line = lines[-1], len(lines) - 1
        page = Page(lines, parse_quietly(f"{example.above}pass"))
        holders, level = holders_of(page.module, line), len(indent) // len(INDENT)
        site = Site(page, range(line, line + 1), holders, level, example.comment)
        yield Task(kind, site, Project(), example.code)


def _program_sites(program: Program, rng: random.Random) -> Iterator[tuple[Site, str]]:
    whole = Page(program.lines, program.module)

    def site(gap: range, first: ast.stmt, comment: str, is_for_a_body: bool = False) -> Site:
        page, share = copy.copy(whole), rng.choice([0, 0, 0.3, 1])
        page.lines = list(_shown(whole.lines, share, rng))
        holders = holders_of(page.module, first_line(first))
        return Site(page, gap, holders, first.col_offset // len(INDENT), comment, "", is_for_a_body)

    for line, phrasings, answer, code, block_end in program.steps():
        for comment in phrasings:
            end = rng.choice([end_of(answer), block_end, len(whole.lines)])
            yield site(range(line, end), answer[0], comment), code
    for function in whole.statements:
        if isinstance(function, ast.FunctionDef) and (body := function.body[1:]):
            gap = range(end_of(function.body[:1]), end_of(body))
            has_requests = any(map(phrasings_in, program.lines[gap.start : gap.stop]))
            if (docstring := ast.get_docstring(function)) and not has_requests:
                yield site(gap, body[0], docstring, True), code_of(body, program.lines)


def _shown(lines: Sequence[str], share: float, rng: random.Random) -> Iterator[str]:
    """That share of the requests stay, as plain comments."""
    for line in lines:
        if not (phrasings := phrasings_in(line)):
            yield line
        else:
            comment = f"{indent_of(line)}# {rng.choice(phrasings)}" + "\n" * line.endswith("\n")
            yield comment * (rng.random() < share)
