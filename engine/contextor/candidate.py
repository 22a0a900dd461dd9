"""What a source proposes, and what the user is offered."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from contextor.context.lines import Insertion
from contextor.context.request import Request
from contextor.context.symbols import Import
from contextor.grammar.permissions import Version

if TYPE_CHECKING:  # The server imports this before it can answer `initialize`.
    from contextor.checks.finishing import Finished
    from contextor.checks.foreign import Foreign


class Origin(NamedTuple):
    """The other file of the workspace that the code calls into."""

    path: Path
    label: str  # Its path within its folder.
    signature: str  # Of what is called there, with its summary.


@dataclass(frozen=True)
class Candidate:
    module: ast.Module  # Refers to libraries by their usual names, and imports nothing.
    evidence: Mapping[str, float]  # What the ranker weighs.
    foreign: Foreign | None = None
    origin: Origin | None = None
    has_value: bool | None = None  # Where the source knows, and the checks would have to guess.
    documentation: str = ""  # Of a definition in another file.
    members: tuple[Import, ...] = ()  # Of libraries, which the code uses by their bare names.


class CandidateSource(Protocol):
    def propose(self, request: Request, target: Version | None) -> Sequence[Candidate]: ...


class Checked(NamedTuple):
    finished: Finished
    source: str  # The first that proposed it.
    evidence: dict[str, float]
    origin: Origin | None
    documentation: str

    @property
    def is_only_a_recipe(self) -> bool:
        """The generator didn't write it, so it has yet to score it."""
        return "retrieved" in self.evidence and "generated" not in self.evidence


class Judge(Protocol):
    stage: str

    def judge(
        self, request: Request, checked: Sequence[Checked]
    ) -> Sequence[Mapping[str, float] | None]:
        """More evidence for each, or None to drop it."""


@dataclass(frozen=True)
class Suggestion:
    code: str  # Not indented, with LF line ends. After a begun line, only the expression.
    imports: tuple[str, ...]
    code_insertion: Insertion
    import_insertion: Insertion | None
    source: str
    origin: Origin | None
    scores: Mapping[str, float]
    confidence: float  # That the comment asks for code, and this is it.
    is_confident: bool
    documentation: str  # The first line of that of the function that it calls.
    proposed: ast.Module = field(compare=False)  # As its source wrote it, before the checks.

    def moved_up(self, lines: int) -> Suggestion:
        code, imports = self.code_insertion, self.import_insertion
        return replace(
            self,
            code_insertion=code._replace(line=code.line - lines),
            import_insertion=imports and imports._replace(line=imports.line - lines),
        )

    @property
    def insertions(self) -> list[Insertion]:
        return [*filter(None, [self.import_insertion]), self.code_insertion]
