"""Read the model-written programs. programs/README.md has their format."""

import ast
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from contextor.checks.item_names import with_usual_item_name
from contextor.context.compiling import parse_quietly
from contextor.recipes.example import Example
from contextor.training.context.answers import blocks_of, code_of, end_of, first_line, paragraph

PROGRAMS = "programs"
FOLDER = Path(__file__).with_name("context") / PROGRAMS
_MARK = "#:"
_PROGRAMS_PER_DEV_PROGRAM = 100


class Step(NamedTuple):
    line: int  # Of the request.
    phrasings: list[str]
    answer: Sequence[ast.stmt]
    code: str
    block_end: int


class Program(NamedTuple):
    lines: list[str]
    module: ast.Module

    @property
    def is_dev(self) -> bool:
        return zlib.crc32("\n".join(self.lines).encode()) % _PROGRAMS_PER_DEV_PROGRAM == 0

    def steps(self) -> Iterator[Step]:
        for _, block in blocks_of(self.module):
            for number, statement in enumerate(block):
                line = first_line(statement) - 1
                if line >= 0 and self.lines[line].startswith(" " * statement.col_offset + _MARK):
                    answer = paragraph(block[number:], self.lines)
                    code = code_of(answer, self.lines)
                    yield Step(line, phrasings_in(self.lines[line]), answer, code, end_of(block))

    def example(self, step: Step, phrasing: str) -> Example:
        """In the generator's form: the value alone, unless the comment gives its name."""
        above = "".join(f"{line}\n" for line in self.lines[: step.line] if not phrasings_in(line))
        code = step.code
        match step.answer:
            case [ast.Assign([ast.Name(name)], value)]:
                if not re.search(rf"\b{name}\b", f"{above} {phrasing}"):
                    code = ast.unparse(value)
        indent = " " * step.answer[0].col_offset
        return Example(above + indent, phrasing, with_usual_item_name(code, phrasing))


def program_files(source: str) -> list[Path]:
    """`programs` is all of them, and `programs/apps` the files `apps-*.txt`."""
    return sorted(FOLDER.glob(f"{source.partition('/')[2] or '*'}-*.txt"))


def read_programs(path: Path) -> list[Program]:
    texts = re.split(r"(?m)^####\n", path.read_text("utf-8"))[1:]
    return [Program(text.split("\n"), parse_quietly(text)) for text in texts]


def phrasings_in(line: str) -> list[str]:
    """None unless it is a request."""
    is_a_request = line.lstrip().startswith(_MARK)
    return [part.strip() for part in line.partition(_MARK)[2].split(";;")] * is_a_request
