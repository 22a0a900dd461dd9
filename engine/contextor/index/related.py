"""Find the statements that show how this project does what a comment asks for.

Shared terms give a shortlist. A weighted sum of each statement's signs then orders it;
benchmarks/fit_related.py writes the weights.
"""

import json
import math
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from contextor.index.statements import Statement, terms_of
from contextor.index.table import BEFORE, MOST_HOLDERS, OWN, StatementTable, function_term
from contextor.retrieval.terms import text_terms

WEIGHTS = Path(__file__).parent.parent / "weights" / "related.json"
_FROM_A_TABLE, _FROM_THE_FILE = 40, 25
_NEAR, _BEFORE, _SIBLING = 0.15, 0.3, 0.5  # Beside a word of the comment, in the shortlist.
_VARIABLE = re.compile(r"(?<![\w.'\"])[^\W\d]\w*\b(?!=[^=]|['\"])")
_TARGET = re.compile(r"[\w.]+(?=(?::[^=]*)? = )")


class Query(NamedTuple):
    comment: str
    before: str  # As a `Statement` has it.
    function: str
    shown: str  # What the model sees of the file anyway.
    needed: Sequence[str]
    path: str


class Shelf(NamedTuple):
    table: StatementTable
    left_out: Collection[int]  # Those of files for which there is a newer text.


class Project(NamedTuple):
    own: Sequence[Statement] = ()  # Of the comment's file.
    shelves: Sequence[Shelf] = ()


class Found(NamedTuple):
    statement: Statement
    path: str
    signs: Mapping[str, float]

    @property
    def score(self) -> float:
        return sum(weight * self.signs.get(name, 0) for name, weight in _weights().items())


def related(query: Query, own: Sequence[Statement], shelves: Sequence[Shelf]) -> list[Found]:
    """The best first, and each code once. `own` are those of the comment's file."""
    found = sorted(shortlist(query, own, shelves), key=lambda f: (-f.score, f.statement, f.path))
    firsts: dict[str, Found] = {}
    for each in found:
        firsts.setdefault(each.statement.code, each)
    return list(firsts.values())


def shortlist(query: Query, own: Sequence[Statement], shelves: Sequence[Shelf]) -> list[Found]:
    judge = _Judge(query, own, shelves)
    found = [(query.path, each) for each in nlargest(_FROM_THE_FILE, own, key=judge.rough)]
    found = [pair for pair in found if judge.rough(pair[1])]
    for table, left_out in shelves:
        found += table.statements(_best_ids(table, judge.shortlisting, left_out))
    copies = [statement.code for _, statement in found]
    return [Found(s, path, judge.signs(s, path, copies.count(s.code))) for path, s in found]


def _best_ids(
    table: StatementTable, weights: Mapping[str, float], left_out: Collection[int]
) -> list[int]:
    lists = [
        (ids, w) for t, w in weights.items() if 0 < len(ids := table.holders(t)) < MOST_HOLDERS
    ]
    if not lists:
        return []
    ids, places = np.unique(np.concatenate([ids for ids, _ in lists]), return_inverse=True)
    scores = np.bincount(places, np.repeat([w for _, w in lists], [len(i) for i, _ in lists]))
    order = ids[np.argsort(-scores, kind="stable")[: _FROM_A_TABLE + len(left_out)]]
    return [number for number in order.tolist() if number not in left_out][:_FROM_A_TABLE]


class _Judge:
    def __init__(self, query: Query, own: Sequence[Statement], shelves: Sequence[Shelf]) -> None:
        self._query, self._tables = query, [shelf.table for shelf in shelves]
        self._own = [terms_of(s.code, s.comment, s.before).code for s in own]
        self._asked = {term: self._rarity(OWN, term) for term in sorted(text_terms(query.comment))}
        self._near = {term: self._rarity(OWN, term) for term in sorted(text_terms(query.before))}
        self._sibling = self._rarity("", function_term(query.function)) * bool(query.function)
        self._shown_names = set(re.findall(r"\w+", query.shown))
        self._shown_terms = text_terms(query.shown)

    @property
    def shortlisting(self) -> dict[str, float]:
        weights = {OWN + term: _NEAR * rarity for term, rarity in self._near.items()}
        weights |= {BEFORE + term: _BEFORE * rarity for term, rarity in self._near.items()}
        weights |= {OWN + term: rarity for term, rarity in self._asked.items()}
        if self._sibling:
            weights[function_term(self._query.function)] = _SIBLING * self._sibling
        return weights

    def rough(self, statement: Statement) -> float:
        code, comment, before = terms_of(statement.code, statement.comment, statement.before)
        asked, near = self._asked, self._near
        return (
            _worth(asked, code | comment)
            + _NEAR * _worth(near, code)
            + _BEFORE * _worth(near, before)
        )

    def signs(self, statement: Statement, path: str, copies: int) -> dict[str, float]:
        query, asked, near = self._query, self._asked, self._near
        code, comment, before = terms_of(statement.code, statement.comment, statement.before)
        variables = set(_VARIABLE.findall(statement.code))
        target = found[0] if (found := _TARGET.match(statement.code)) else ""
        is_own, name = path == query.path, os.path.basename(path).removesuffix(".py")
        return {
            "asked": _share(asked, code | comment),
            "asked_in_code": _share(asked, code),
            "same_comment": _share(asked, comment) * _part(comment, asked.keys()),
            "code_is_asked": _part(code, asked.keys()),
            "code_is_shown": _part(code, self._shown_terms | asked.keys()),
            "variables_are_shown": _part(variables, self._shown_names),
            "near_in_code": _share(near, code),
            "same_before": _share(near, before) * _part(before, near.keys()),
            "same_last_line": statement.before.rpartition("\n")[2]
            == query.before.rpartition("\n")[2],
            "sibling": self._sibling * (statement.function == query.function) / 10,
            "sets_what_is_needed": target in query.needed,
            "target_is_asked": _part(text_terms(target), asked.keys()),
            "is_shown": statement.code in query.shown,
            "is_own": is_own,
            "same_folder": not is_own and os.path.dirname(path) == os.path.dirname(query.path),
            "is_imported": not is_own and name in self._shown_names,
            "is_signature": statement.is_signature,
            "name_is_asked": statement.is_signature
            and _part(text_terms(statement.code.partition("(")[0]) - {"def"}, asked.keys()),
            "has_comment": bool(comment),
            "is_block": "\n" in statement.code,
            "log_length": math.log(len(statement.code)),
            "log_copies": math.log(copies),
        }

    def _rarity(self, part: str, term: str) -> float:
        total = len(self._own) + sum(table.count() for table in self._tables)
        holding = sum(len(table.holders(part + term)) for table in self._tables)
        return math.log(1 + (total + 1) / (1 + holding + sum(term in own for own in self._own)))


def _worth(rarities: Mapping[str, float], terms: frozenset[str]) -> float:
    return math.fsum(map(rarities.__getitem__, terms.intersection(rarities)))


def _share(rarities: Mapping[str, float], terms: frozenset[str]) -> float:
    return _worth(rarities, terms) / (sum(rarities.values()) or 1)


def _part(terms: frozenset[str] | set[str], among: Iterable[str]) -> float:
    return len(terms.intersection(among)) / (len(terms) or 1)


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))
