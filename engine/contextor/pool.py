"""One request's candidates from every source, each finished once."""

from collections.abc import Hashable, Iterable

from contextor.candidate import Candidate, Checked
from contextor.checks.equivalence import essence_of
from contextor.checks.finishing import finish
from contextor.checks.gate import check_syntax
from contextor.checks.surroundings import Surroundings
from contextor.context.request import Request
from contextor.grammar.permissions import Version


class Pool:
    """Near-duplicates stand once, with the evidence of every source that proposed them."""

    def __init__(self, request: Request, target: Version | None) -> None:
        self._request, self._target, self._around = request, target, Surroundings(request)
        self._by_text: dict[Hashable, Checked] = {}
        self._texts: dict[Hashable, Hashable] = {}  # By essence.

    @property
    def entries(self) -> list[Checked]:
        return list(self._by_text.values())

    def add(self, candidate: Candidate, source: str) -> None:
        """Raises Rejected."""
        module, evidence, foreign = candidate.module, candidate.evidence, candidate.foreign
        essence = essence_of(module, self._around.chosen_names), foreign
        if self._texts.get(essence) not in self._by_text:
            finished = finish(module, self._request, self._around, foreign, candidate.has_value)
            check_syntax(finished.code, self._target)
            # Different trees may finish as one text, such as a library under two of its names.
            self._texts[essence] = _text_of(entry := Checked(finished, source, {}, None, ""))
            self._by_text.setdefault(self._texts[essence], entry)
        entry = self._by_text[self._texts[essence]]
        self._by_text[self._texts[essence]] = entry._replace(
            evidence={**evidence, **entry.evidence},
            origin=entry.origin or candidate.origin,
            documentation=entry.documentation or candidate.documentation,
        )

    def keep(self, entries: Iterable[Checked]) -> None:
        self._by_text = {_text_of(entry): entry for entry in entries}


def _text_of(entry: Checked) -> Hashable:
    return entry.finished.code, entry.finished.imports
