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
        self._request, self._target, self.around = request, target, Surroundings(request)
        self._by_text: dict[Hashable, Checked] = {}
        self._texts: dict[Hashable, Hashable] = {}  # By essence.
        self._well_spelled: set[Hashable] = set()

    @property
    def entries(self) -> list[Checked]:
        return list(self._by_text.values())

    def add(self, candidate: Candidate, source: str, spells_best: bool = False) -> None:
        """Raises Rejected. If it `spells_best`, its names replace those of a near-duplicate."""
        module, evidence, foreign = candidate.module, candidate.evidence, candidate.foreign
        essence = essence_of(module, self.around.chosen_names), foreign, candidate.members
        entry = self._by_text.get(self._texts.get(essence))
        if not entry or spells_best:
            options = foreign, candidate.has_value, candidate.members
            finished = finish(module, self._request, self.around, *options)
            check_syntax(finished.code, self._target)
            # Different trees may finish as one text, such as a library under two of its names.
            new = Checked(finished, source, {}, None, "")
            self._texts[essence] = self._texts[essence] if entry else self._text_of(new)
            entry = self._by_text.get(self._texts[essence], new)
            if spells_best and self._texts[essence] not in self._well_spelled:
                self._well_spelled.add(self._texts[essence])
                # Unless it left a value without a name, which the other source knew to have one.
                if not entry.finished.made_up_name or " = " in finished.code:
                    entry = entry._replace(finished=finished)
        self._by_text[self._texts[essence]] = entry._replace(
            evidence={**evidence, **entry.evidence},
            origin=entry.origin or candidate.origin,
            documentation=entry.documentation or candidate.documentation,
        )

    def keep(self, entries: Iterable[Checked]) -> None:
        self._by_text = {self._text_of(entry): entry for entry in entries}

    def _text_of(self, entry: Checked) -> Hashable:
        """Whatever it calls a new value."""
        name, equals, value = entry.finished.code.partition(" = ")
        is_new = name.isidentifier() and name not in self.around.visible
        return (
            value if equals and is_new and "\n" not in value else entry.finished.code,
            entry.finished.imports,
        )
