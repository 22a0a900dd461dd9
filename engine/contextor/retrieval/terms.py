"""Reduce words to the terms by which comments and phrasings are compared."""

import re
from functools import lru_cache

from contextor.context.callables import Definition
from contextor.context.linking import FILLERS, singular
from contextor.context.words import NUMBER_WORDS, Word, name_words
from contextor.recipes.corpus import SLOT

_ARTICLES = ("the", "a", "an", "s")
_NAME = re.compile(r"[^\W\d]\w*")
_TOKEN = re.compile(r"\w+|[-+*/%<>=^&|]")


def phrasing_terms(phrasing: str) -> frozenset[str]:
    return frozenset(
        term for text in _TOKEN.findall(SLOT.sub(" ", phrasing)) for term in name_terms(text)
    )


def word_terms(word: Word) -> tuple[str, ...]:
    """A quoted string or piece of code has none: it is a value, whatever it says."""
    return (
        name_terms(word.text) if word.kind in ("word", "number") and _TOKEN.match(word.text) else ()
    )


def definition_terms(definition: Definition) -> tuple[list[str], list[str]]:
    """Those of its name, and the others."""
    text = f"{definition.owner} {definition.excerpt.summary} {definition.parameters[:200]}"
    rest = {term for word in _TOKEN.findall(text) for term in name_terms(word) if term.isalpha()}
    return list(name_terms(definition.name)), sorted(rest - FILLERS)


def text_terms(text: str) -> frozenset[str]:
    """Of code and comments alike."""
    return frozenset().union(*map(_telling_terms, _NAME.findall(text)))


@lru_cache(maxsize=1 << 14)
def _telling_terms(name: str) -> frozenset[str]:
    return frozenset(filter(str.isalnum, name_terms(name))) - FILLERS - {"self"}


@lru_cache(maxsize=1 << 14)
def name_terms(text: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in name_words(text) if word not in _ARTICLES)


def stem(word: str) -> str:
    if word in NUMBER_WORDS:
        return str(NUMBER_WORDS.index(word))
    shorter = re.sub(r"(?<=\w{3})(ing|ed|ly|e)$", "", singular(word))
    return re.sub(r"(?<=\w{2})([b-z])\1$", r"\1", shorter)
