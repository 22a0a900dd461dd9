"""Link a comment's words to the names that they may mean: "the log" to `log_path`.

A link is a hint. The model still sees the word, and may decide that it is only English.
"""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from contextor.context.words import Word, name_words

_LONGEST_MENTION = 4
_SHORTEST_TYPO = 5
_FILLER_WORDS = (
    "a an the of to in on at by for from with and or is are as it its if not no all each "
    "that this into get set my be has"
)
FILLERS = frozenset(_FILLER_WORDS.split())


class Link(NamedTuple):
    name_index: int
    is_exact: bool


def link(words: Sequence[Word], names: Sequence[str]) -> dict[int, Link]:
    """By word position. Of two names that fit equally, the earlier one wins."""
    spelled = {name: index for index, name in reversed(list(enumerate(names)))}
    joined = {"".join(stems(names[index])): index for index in reversed(range(len(names)))}
    links: dict[int, Link] = {}
    for length in range(_LONGEST_MENTION, 0, -1):
        for start in range(len(words) - length + 1):
            span = range(start, start + length)
            if any(position in links for position in span):
                continue
            if found := _whole(words[start : start + length], names, spelled, joined):
                links |= dict.fromkeys(span, found)
    unlinked = sorted(set(range(len(names))) - {found.name_index for found in links.values()})
    for position, word in enumerate(words):
        if position not in links and word.kind == "word" and word.text.lower() not in FILLERS:
            index = _partial(word.text, names, unlinked)
            if index is not None:
                links[position] = Link(index, False)
    return links


def _whole(
    mention: Sequence[Word], names: Sequence[str], spelled: dict[str, int], joined: dict[str, int]
) -> Link | None:
    if len(mention) == 1 and mention[0].kind in ("word", "name", "string"):
        index = spelled.get(mention[0].text, spelled.get(f"self.{mention[0].text}"))
        if index is not None:
            return Link(index, True)
    if any(word.kind != "word" for word in mention):
        return None
    index = joined.get("".join(stem for word in mention for stem in stems(word.text)))
    if index is None:
        return None
    written = [part for word in mention for part in name_words(word.text)]
    return Link(index, written == name_words(names[index]))


def _partial(word: str, names: Sequence[str], candidates: Sequence[int]) -> int | None:
    stem = "".join(stems(word))
    if len(stem) < 2:
        return None
    for index in candidates:
        if stem in stems(names[index]):
            return index
    if len(word) < _SHORTEST_TYPO:
        return None
    alike = {names[i].lower(): i for i in reversed(candidates) if names[i][0] == word[0]}
    close = get_close_matches(word.lower(), alike, n=1, cutoff=0.8)
    return alike[close[0]] if close else None


@lru_cache(maxsize=1 << 14)
def stems(name: str) -> tuple[str, ...]:
    return tuple(map(singular, name_words(name)))


def singular(word: str) -> str:
    if len(word) <= 3 or word.endswith(("ss", "us")):
        return word
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
