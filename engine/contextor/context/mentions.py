"""What each word of a comment may refer to in its scope."""

import re
from typing import NamedTuple

from contextor.context.linking import FILLERS, link, stems
from contextor.context.symbols import Scope, Symbol
from contextor.context.words import Word, name_words, split_words

# So that "inform" and "install" stay whole beside `form` and `stall`.
_ADJECTIVE_ENDINGS = ("ed", "id", "ive", "ble", "ete", "one", "ead", "een", "ent", "old", "ect")
_NEAR = 8


class Mention(NamedTuple):
    symbol: Symbol
    is_exact: bool
    owner: Symbol | None = None  # Of a key, column, attribute or method.


class Mentions(NamedTuple):
    words: list[Word]
    symbols: list[Symbol]  # All that are visible, the nearest first.
    of_symbols: dict[int, Mention]  # By word position, in order.
    of_members: dict[int, Mention]

    @property
    def meant(self) -> set[str]:
        """The names that the comment points to, directly or by one of their members."""
        owners = (mention.owner for mention in self.of_members.values())
        symbols = (mention.symbol for mention in self.of_symbols.values())
        return {symbol.name for symbol in (*symbols, *owners) if symbol is not None}


def find_mentions(comment: str, scope: Scope) -> Mentions:
    symbols = [symbol for symbol in scope.symbols if symbol.name != "self"]
    words = [part for word in split_words(comment) for part in _without_negation(word, symbols)]
    of_symbols = {
        position: Mention(symbols[index], is_exact)
        for position, (index, is_exact) in sorted(link(words, [s.name for s in symbols]).items())
        if is_exact or index < _NEAR or not _is_chance(words, symbols[index], symbols)
    }
    linked = list(dict.fromkeys(mention.symbol for mention in of_symbols.values()))
    owners = linked + [symbol for symbol in symbols if symbol not in linked]
    members = [(member, o) for o in owners if o.type != "function" for member in o.members]
    of_members = {
        position: Mention(members[index][0], is_exact, members[index][1])
        for position, (index, is_exact) in sorted(link(words, [m.name for m, _ in members]).items())
    }
    return Mentions(words, symbols, of_symbols, of_members)


def _is_chance(words: list[Word], symbol: Symbol, symbols: list[Symbol]) -> bool:
    """Among many names, "length" doesn't mean `row_length` unless no other has that word.

    Nor does it mean a function, which the search by meaning finds if it is wanted.
    """
    parts = set(stems(symbol.name))
    shared = parts.intersection(stem for word in words for stem in stems(word.text)) - FILLERS
    if len(shared) != 1 or shared == parts:
        return False
    has_rival = any(shared.issubset(stems(s.name)) for s in symbols if s is not symbol)
    return has_rival or symbol.type == "function"


def _without_negation(word: Word, symbols: list[Symbol]) -> list[Word]:
    """Read "unpaid" as "not paid" where the file has `paid` or `is_paid`, and no `unpaid`."""
    match = re.fullmatch(r"(?:un|in|non)([a-z]{4,})", word.text) if word.kind == "word" else None
    if match:
        named = (each for symbol in symbols for each in (symbol, *symbol.members))
        parts = {part for each in named for part in name_words(each.name)}
        if match[1] in parts and word.text not in parts and match[1].endswith(_ADJECTIVE_ENDINGS):
            return [Word("word", "not"), Word("word", match[1])]
    return [word]
