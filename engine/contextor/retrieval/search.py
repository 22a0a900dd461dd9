"""Propose the recipes that a comment is nearest to, filled with the file's own names."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from contextor.candidate import Candidate
from contextor.checks.effects import computes_a_value
from contextor.checks.item_names import with_usual_item_name
from contextor.context.mentions import Mentions
from contextor.context.request import Request
from contextor.grammar.permissions import Version
from contextor.recipes.corpus import Recipe, read_corpus
from contextor.retrieval.delivery import deliver, opening_verb
from contextor.retrieval.index import Entry, RecipeIndex
from contextor.retrieval.slots import Filling, SlotOptions, filled, fillings
from contextor.retrieval.terms import word_terms
from contextor.sce.checkpoint import recipe_key
from contextor.sce.service import Sce

_SEARCHED = 60
_FILLED = 18
_FILLINGS = 2
_BY_MEANING = 6
_PROPOSED = 6
_NAME_IMPORTANCE = 0.4  # A word that names a variable says less about what to do with it.
_UNUSED_LITERAL = 5.0
_GUESSED_LITERAL = 4.0
_MISFIT = 0.25
_MEANING = 1.0
_usual_code = lru_cache(maxsize=1024)(with_usual_item_name)


class _Match(NamedTuple):
    recipe: Recipe
    filling: Filling
    likeness: float  # To the nearest phrasing, from 0 to 1.
    coverage: float  # The share of the comment that any phrasing or slot accounts for.
    unasked: float  # The weight of the most usual term of its phrasings that the comment lacks.
    behind: float = 0.1  # The recipe that is nearest in meaning.


class RecipeSearch:
    def __init__(self, sce: Sce) -> None:
        self._index, self._sce = RecipeIndex(read_corpus()), sce
        # A recipe that is newer than the embedding model is found by its words alone.
        keys = {entry: recipe_key(entry.recipe.code) for entry in self._index.entries}
        self._embedded = [entry for entry, key in keys.items() if key in sce.recipe_vectors]
        self._vectors = np.array([sce.recipe_vectors[keys[e]] for e in self._embedded], np.float32)
        self._rows = {entry: row for row, entry in enumerate(self._embedded)}

    def propose(self, request: Request, target: Version | None) -> list[Candidate]:
        mentions = request.mentions
        linked = mentions.of_symbols.keys() | mentions.of_members.keys()
        query = {
            term: _NAME_IMPORTANCE if position in linked else 1
            for position, word in enumerate(mentions.words)
            for term in word_terms(word)
        }
        if opening_verb(mentions):
            query[opening_verb(mentions)] = _NAME_IMPORTANCE
        comment = self._sce.comment(request.comment.text).vector
        similarities = np.einsum("rw,w->r", self._vectors.reshape(-1, len(comment)), comment)
        by_meaning = [self._embedded[row] for row in np.argsort(-similarities)[: 4 * _BY_MEANING]]
        by_words = self._index.nearest(query, _SEARCHED)
        matches: dict[Entry, list[_Match]] = {}
        options = SlotOptions(mentions)
        for entries, count in ((by_words, _FILLED), (by_meaning, _BY_MEANING)):
            found = ((e, matches.get(e) or self._matches(e, query, options)) for e in entries)
            matches |= islice(((entry, each) for entry, each in found if each), count)
        best = float(similarities.max(initial=0))
        ranked = [
            match._replace(behind=best - float(similarities[self._rows[entry]]))
            if entry in self._rows
            else match
            for entry, each in matches.items()
            for match in each
        ]
        written = islice(_written(ranked, mentions), _PROPOSED)
        return [Candidate(module, _evidence(match)) for match, module in written]

    def _matches(self, entry: Entry, query: dict[str, float], options: SlotOptions) -> list[_Match]:
        if not options.may_fill(entry.recipe):
            return []
        weight, mentions, matches = self._index.weight, options.mentions, []
        wholes, usual = self._index.weights_in(entry)
        number = max(
            range(len(entry.phrasings)),
            key=lambda n: 3 * weight(entry.phrasings[n].intersection(query)) - wholes[n],
        )
        unasked = next((worth for worth, term in usual if term not in query), 0)
        phrasing, terms = entry.recipe.phrasings[number], entry.phrasings[number]
        for filling in fillings(entry.recipe, phrasing, terms, options)[:_FILLINGS]:
            is_delivered = opening_verb(mentions) and _gives_a_value(entry.recipe.code)
            used = filling.positions | ({0} if is_delivered else set())
            rest = [word for position, word in enumerate(mentions.words) if position not in used]
            asked = {term for word in rest for term in word_terms(word)}
            unused = _UNUSED_LITERAL * sum(w.kind in ("string", "name", "code") for w in rest)
            whole = weight(asked) + unused + _GUESSED_LITERAL * filling.guesses + 1
            named = query.keys() - asked  # Neither for nor against a phrasing that has them.
            likeness = max(
                2 * weight(terms & asked) / (whole + own - weight(terms & named))
                for terms, own in zip(entry.phrasings, wholes, strict=True)
            )
            coverage = weight(asked & entry.terms) / whole
            matches.append(_Match(entry.recipe, filling, likeness, coverage, unasked))
        return matches


def _written(matches: Sequence[_Match], mentions: Mentions) -> Iterator[tuple[_Match, ast.Module]]:
    seen = set()
    for match in sorted(matches, key=_promise, reverse=True):
        with suppress(ValueError, SyntaxError):
            module = filled(_usual_code(match.recipe.code), match.filling)
            if _gives_a_value(match.recipe.code):
                deliver(module, opening_verb(mentions))
            code = ast.unparse(module)
            if code not in seen:
                seen.add(code)
                yield match, ast.parse(code)


def _promise(match: _Match) -> float:
    return match.likeness + match.coverage + _MISFIT * match.filling.fit - _MEANING * match.behind


@lru_cache(maxsize=512)
def _gives_a_value(code: str) -> bool:
    last = ast.parse(code).body[-1]
    return isinstance(last, ast.Expr) and computes_a_value(last.value)


def _evidence(match: _Match) -> dict[str, float]:
    return {
        "retrieved": 1,
        "recipe_behind": match.behind,
        "guessed_literals": match.filling.guesses,
        "likeness": match.likeness,
        "coverage": match.coverage,
        "unasked": match.unasked,
        "slot_fit": match.filling.fit,
    }
