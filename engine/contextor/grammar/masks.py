"""Which actions are legal next, so that every finished tree compiles where it is to stand.

The grammar's types do most of it. This adds the place, the order of a list's items, names that
may not repeat, and a step budget within which every tree finishes.
"""

import sys
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from contextor.grammar.asdl import Field, Grammar, Production, Tree
from contextor.grammar.permissions import Allow, Version, allowed_inside, is_allowed
from contextor.grammar.tokens import TERMINALS, Form, Token
from contextor.grammar.transitions import Direction, Frontier

_PARAMETER_RANKS = {
    "PositionalOnly": 0,
    "DefaultPositionalOnly": 1,
    "Parameter": 2,
    "DefaultParameter": 3,
    "VarArgs": 4,
    "KeywordOnly": 5,
    "VarKeywords": 6,
}
_TYPE_PARAMETERS = ("TypeVar", "ParamSpec", "TypeVarTuple")
_LAST = ("ExceptHandler.bare", "match_case.default")
_ONCE = ("VarArgs", "VarKeywords", "MatchStar")
# Productions whose first field is a name or key that no sibling may share.
_UNIQUELY_NAMED = ("keyword", "Entry.keyword", "Entry.mapping")
_ORDERED_TYPES = (
    *("parameter", "lambda_parameter", "type_param", "handler"),
    *("case", "target_element", "sequence_pattern"),
)
_NO_LIMIT = 16  # More steps than any production needs.


class Legal(NamedTuple):
    productions: frozenset[Production]
    forms: frozenset[Form]
    can_reduce: bool


class Masks:
    def __init__(self, grammar: Grammar, version: Version | None = None) -> None:
        self._grammar = grammar
        # This interpreter has to print and compile the tree, so its own version is a limit too.
        running = (sys.version_info.major, sys.version_info.minor)
        self._version = min(version or running, running)
        self._type_cost = dict.fromkeys(grammar.productions_of, _NO_LIMIT)
        for _ in range(_NO_LIMIT):
            for type_, productions in grammar.productions_of.items():
                costs = [self._cost(p) for p in productions]
                self._type_cost[type_] = 1 if grammar.terminals_of[type_] else min(costs)
        self._costs = {p: self._cost(p) for p in grammar.productions.values()}
        self._steps_owed = lru_cache(maxsize=None)(self._count_steps_owed)
        self._legal = lru_cache(maxsize=1 << 14)(self._find_legal)

    @cached_property
    def anything(self) -> Legal:
        productions = frozenset(self._grammar.productions.values())
        return Legal(productions, frozenset(Form) - {Form.INVALID}, True)

    def by_type(self, field: Field) -> Legal:
        """All that `field` can hold, wherever it stands."""
        terminals = self._grammar.terminals_of[field.type]
        return Legal(
            frozenset(self._grammar.productions_of[field.type]),
            frozenset(form for terminal in terminals for form in TERMINALS[terminal]),
            field.is_list or not field.minimum,
        )

    def legal(self, frontier: Frontier, place: Allow, steps_left: int) -> Legal:
        """Some action is always legal, given at least three steps at the root."""
        allow, owed = self._descend(frontier, place)
        field = frontier.field
        seen = frontier.items if field.type in _ORDERED_TYPES else ()
        return self._legal(
            field,
            allow,
            frontier.direction,
            frozenset(item.production for item in seen if isinstance(item, Tree)),
            len(frontier.items) >= field.minimum,
            min(steps_left - owed, _NO_LIMIT),
        )

    def taken(self, frontier: Frontier) -> list[Token]:
        """Tokens that would repeat a sibling's keyword, parameter name or pattern key."""
        production = frontier.production
        if not (frontier.parent and _is_uniquely_named(production)):
            return []
        if frontier.field is not production.fields[0]:
            return []
        siblings = [item for item in frontier.parent.items if isinstance(item, Tree)]
        names = [s.children[0][0] for s in siblings if _is_uniquely_named(s.production)]
        return [name for name in names if isinstance(name, Token)]

    def _descend(self, frontier: Frontier, place: Allow) -> tuple[Allow, int]:
        """What the open field allows, and the steps still needed once its next item is done."""
        allow, owed = self._descend(frontier.parent, place) if frontier.parent else (place, 0)
        field = frontier.field
        missing = max(field.minimum - len(frontier.items) - 1, 0)
        owed += self._steps_owed(frontier.production, field, frontier.direction, missing)
        return allowed_inside(frontier.production, field, allow), owed

    def _count_steps_owed(
        self, production: Production, field: Field, direction: Direction, missing: int
    ) -> int:
        fields = production.fields[:: direction.stride]
        later = fields[fields.index(field) + 1 :]
        return missing * self._type_cost[field.type] + field.is_list + self._fields_cost(later)

    def _fields_cost(self, fields: Iterable[Field]) -> int:
        return sum(max(f.minimum * self._type_cost[f.type] + f.is_list, 1) for f in fields)

    def _cost(self, production: Production) -> int:
        return 1 + self._fields_cost(production.fields)

    def _find_legal(
        self,
        field: Field,
        allow: Allow,
        direction: Direction,
        seen: frozenset[Production],
        is_complete: bool,
        room: int,
    ) -> Legal:
        typed = self.by_type(field)
        productions = frozenset(
            production
            for production in typed.productions
            if self._costs[production] <= room
            and is_allowed(production, allow, self._version)
            and all(_may_precede(*(other, production)[:: direction.stride]) for other in seen)
        )
        forms = typed.forms if room >= 1 else frozenset()
        if Allow.ANY_STRING not in allow:
            forms -= {Form.STRING}
        return Legal(productions, forms, typed.can_reduce and is_complete)


def _is_uniquely_named(production: Production) -> bool:
    kind = production.kind
    return (
        production.name in _UNIQUELY_NAMED or kind in _PARAMETER_RANKS or kind in _TYPE_PARAMETERS
    )


def _may_precede(earlier: Production, later: Production) -> bool:
    if earlier.name in _LAST:
        return False
    if earlier.kind == later.kind and earlier.kind in (*_ONCE, "Starred"):
        return False
    if earlier.kind in _TYPE_PARAMETERS:
        return later.name.endswith(".default") or not earlier.name.endswith(".default")
    if earlier.kind in _PARAMETER_RANKS:
        drops_default = (earlier.kind, later.kind) == ("DefaultPositionalOnly", "Parameter")
        return _PARAMETER_RANKS[earlier.kind] <= _PARAMETER_RANKS[later.kind] and not drops_default
    return True
