"""What a source proposes, and what the user is offered."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from contextor.context.lines import Insertion
from contextor.context.request import Request
from contextor.grammar.permissions import Version


@dataclass(frozen=True)
class Candidate:
    module: ast.Module  # Refers to libraries by their usual names, and imports nothing.
    evidence: Mapping[str, float]  # What the ranker weighs.


class CandidateSource(Protocol):
    def propose(self, request: Request, target: Version | None) -> Sequence[Candidate]: ...


@dataclass(frozen=True)
class Suggestion:
    code: str  # Not indented, with LF line ends. After a begun line, only the expression.
    imports: tuple[str, ...]
    code_insertion: Insertion
    import_insertion: Insertion | None
    source: str
    scores: Mapping[str, float]
    is_confident: bool

    @property
    def insertions(self) -> list[Insertion]:
        return [*filter(None, [self.import_insertion]), self.code_insertion]
