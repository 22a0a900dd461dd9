"""Find the recipes whose phrasings share the most telling terms with a comment."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from contextor.recipes.corpus import Recipe
from contextor.retrieval.terms import phrasing_terms

_EXTRA_TERM = 0.7  # What a phrasing loses for a term that the comment lacks.
_HALF_CREDIT = 0.15  # The share of a recipe's phrasings at which a term counts half.
_POSTING = np.dtype([("number", np.intp), ("credit", float)])


@dataclass(frozen=True, eq=False)  # Recipes may share their code, and differ in their slots.
class Entry:
    recipe: Recipe
    phrasings: list[frozenset[str]]
    terms: frozenset[str]


def entry_of(recipe: Recipe) -> Entry:
    phrasings = list(map(phrasing_terms, recipe.phrasings))
    return Entry(recipe, phrasings, frozenset().union(*phrasings))


def _shares(entry: Entry) -> dict[str, float]:
    counts = Counter(term for terms in entry.phrasings for term in terms)
    return {term: count / len(entry.phrasings) for term, count in counts.items()}


class _Rarities(dict[str, float]):
    def __init__(self, unseen: float) -> None:
        self._unseen = unseen

    def __missing__(self, term: str) -> float:
        return self._unseen


class RecipeIndex:
    def __init__(self, recipes: Sequence[Recipe]) -> None:
        self.entries = list(map(entry_of, recipes))
        postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for number, entry in enumerate(self.entries):
            for term, share in _shares(entry).items():
                postings[term].append((number, share / (share + _HALF_CREDIT)))
        self._postings = {term: np.array(found, _POSTING) for term, found in postings.items()}
        # A word that no recipe has is as likely a name or a typo.
        self._rarities = _Rarities(math.log(len(recipes)) / 2)
        self._rarities |= {t: math.log(len(recipes) / len(p)) for t, p in postings.items()}
        self.weights_in = cache(self._weights_in)

    def weight(self, terms: Iterable[str]) -> float:
        return math.fsum(map(self._rarities.__getitem__, terms))

    def _weights_in(self, entry: Entry) -> tuple[list[float], list[tuple[float, str]]]:
        """That of each phrasing, and each term's by how many phrasings have it, greatest first."""
        usual = ((self._rarities[term] * share, term) for term, share in _shares(entry).items())
        return list(map(self.weight, entry.phrasings)), sorted(usual, reverse=True)

    def nearest(self, query: Mapping[str, float], count: int) -> list[Entry]:
        """`query` gives each term's importance."""
        sums = np.zeros(len(self.entries))
        for term in sorted(query.keys() & self._postings.keys()):
            found = self._postings[term]
            sums[found["number"]] += query[term] * self._rarities[term] * found["credit"]
        sharing = sums.nonzero()[0]
        best = sharing[np.argsort(-sums[sharing], kind="stable")[: 2 * count]].tolist()
        scores: dict[int, float] = dict(zip(best, sums[best].tolist(), strict=True))
        # The plainest recipes have the most varied phrasings, which that score counts against them.
        worth = {t: (share + _EXTRA_TERM) * self._rarities[t] for t, share in query.items()}

        def closeness(number: int) -> float:
            entry = self.entries[number]
            return scores[number] + max(
                math.fsum(map(worth.__getitem__, terms.intersection(worth))) - _EXTRA_TERM * whole
                for terms, whole in zip(entry.phrasings, self.weights_in(entry)[0], strict=True)
            )

        return [self.entries[n] for n in sorted(best, key=closeness, reverse=True)[:count]]
