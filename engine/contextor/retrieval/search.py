"""Propose the recipes that a comment is nearest to, filled with the file's own names."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from contextor.candidate import Candidate
from contextor.checks.effects import computes_a_value
from contextor.checks.item_names import with_usual_item_name
from contextor.context.mentions import Mentions
from contextor.context.request import Request
from contextor.grammar.permissions import Version
from contextor.recipes.corpus import Recipe, read_corpus
from contextor.retrieval.index import Entry, RecipeIndex, entry_of
from contextor.retrieval.local_recipes import local_recipes
from contextor.retrieval.slots import Filling, filled, fillings
from contextor.retrieval.terms import word_terms

# The generator's scores for each module, or None for one that it can't write.
Scorer = Callable[[Request, Sequence[ast.Module]], Sequence[dict[str, float] | None]]
_SEARCHED = 150
_FILLED = 30
_FILLINGS = 2
_LOCAL = 4
_PROPOSED = 12
_NAME_IMPORTANCE = 0.4  # A word that names a variable says less about what to do with it.
_UNUSED_LITERAL = 5.0
_GUESSED_LITERAL = 4.0
_MISFIT = 0.25


class _Match(NamedTuple):
    recipe: Recipe
    filling: Filling
    likeness: float  # To the nearest phrasing, from 0 to 1.
    coverage: float  # The share of the comment that any phrasing or slot accounts for.
    unasked: float  # The weight of the most usual term of its phrasings that the comment lacks.


class RecipeSearch:
    def __init__(self, scorer: Scorer) -> None:
        self._index, self._scorer = RecipeIndex(read_corpus()), scorer

    def propose(self, request: Request, target: Version | None) -> list[Candidate]:
        mentions = request.mentions
        linked = mentions.of_symbols.keys() | mentions.of_members.keys()
        query = {
            term: _NAME_IMPORTANCE if position in linked else 1
            for position, word in enumerate(mentions.words)
            for term in word_terms(word)
        }
        if _verb(mentions):
            query[_verb(mentions)] = _NAME_IMPORTANCE
        nearest = (self._matches(e, query, mentions) for e in self._index.nearest(query, _SEARCHED))
        matches = [match for found in islice(filter(None, nearest), _FILLED) for match in found]
        local = map(entry_of, islice(local_recipes(mentions, query), _FILLED))
        calls = [match for entry in local for match in self._matches(entry, query, mentions)]
        found = [
            *islice(_written(calls, mentions, target), _LOCAL),
            *islice(_written(matches, mentions, target), _PROPOSED),
        ]
        scores = self._scorer(request, [module for _, module in found])
        return [
            Candidate(module, score | _evidence(match))
            for (match, module), score in zip(found, scores, strict=True)
            if score
        ]

    def _matches(self, entry: Entry, query: dict[str, float], mentions: Mentions) -> list[_Match]:
        weight = self._index.weight
        number = max(
            range(len(entry.phrasings)),
            key=lambda n: (
                3 * weight(entry.phrasings[n] & query.keys()) - weight(entry.phrasings[n])
            ),
        )
        lacking = Counter(term for terms in entry.phrasings for term in terms - query.keys())
        usual = (weight([term]) * count / len(entry.phrasings) for term, count in lacking.items())
        unasked = max(usual, default=0)
        nearest, matches = entry.phrasings[number], []
        options = fillings(entry.recipe, entry.recipe.phrasings[number], nearest, mentions)
        for filling in options[:_FILLINGS]:
            is_delivered = _verb(mentions) and _gives_a_value(entry.recipe.code)
            used = filling.positions | ({0} if is_delivered else set())
            rest = [word for position, word in enumerate(mentions.words) if position not in used]
            asked = {term for word in rest for term in word_terms(word)}
            unused = _UNUSED_LITERAL * sum(w.kind in ("string", "name", "code") for w in rest)
            whole = weight(asked) + unused + _GUESSED_LITERAL * filling.guesses + 1
            named = query.keys() - asked  # Neither for nor against a phrasing that has them.
            likeness = max(
                2 * weight(phrasing & asked) / (whole + weight(phrasing - named))
                for phrasing in entry.phrasings
            )
            coverage = weight(asked & entry.terms) / whole
            matches.append(_Match(entry.recipe, filling, likeness, coverage, unasked))
        return matches


def _written(
    matches: Sequence[_Match], mentions: Mentions, target: Version | None
) -> Iterator[tuple[_Match, ast.Module]]:
    seen = set()
    for match in sorted(
        matches, key=lambda m: -(m.likeness + m.coverage + _MISFIT * m.filling.fit)
    ):
        with suppress(ValueError, SyntaxError):
            module = filled(with_usual_item_name(match.recipe.code), match.filling)
            _deliver(module, _verb(mentions))
            code = ast.unparse(module)
            if code not in seen:
                seen.add(code)
                yield match, ast.parse(code, feature_version=target)


def _verb(mentions: Mentions) -> str:
    """Print or return, where the comment opens with one and so says what to do with the value."""
    first = "".join(word.text.lower() for word in mentions.words[:1] if word.kind == "word")
    return first if first in ("print", "return") else ""


@lru_cache(maxsize=512)
def _gives_a_value(code: str) -> bool:
    last = ast.parse(code).body[-1]
    return isinstance(last, ast.Expr) and computes_a_value(last.value)


def _deliver(module: ast.Module, verb: str) -> None:
    last = module.body[-1]
    if verb and isinstance(last, ast.Expr) and computes_a_value(last.value):
        printed = ast.Expr(ast.Call(ast.Name("print", ast.Load()), [last.value], []))
        module.body[-1] = printed if verb == "print" else ast.Return(last.value)


def _evidence(match: _Match) -> dict[str, float]:
    return {
        "retrieved": 1,
        "local": int(not match.recipe.origin),
        "guessed_literals": match.filling.guesses,
        "likeness": match.likeness,
        "coverage": match.coverage,
        "unasked": match.unasked,
        "slot_fit": match.filling.fit,
    }
