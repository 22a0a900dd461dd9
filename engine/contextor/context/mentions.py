"""What each word of a comment may refer to in its scope."""

from typing import NamedTuple

from contextor.context.linking import link
from contextor.context.symbols import Scope, Symbol
from contextor.context.words import Word, split_words


class Mention(NamedTuple):
    symbol: Symbol
    is_exact: bool
    owner: Symbol | None = None  # Of a key, column, attribute or method.


class Mentions(NamedTuple):
    words: list[Word]
    symbols: list[Symbol]  # All that are visible, the nearest first.
    of_symbols: dict[int, Mention]  # By word position, in order.
    of_members: dict[int, Mention]


def find_mentions(comment: str, scope: Scope) -> Mentions:
    words = split_words(comment)
    symbols = [symbol for symbol in scope.symbols if symbol.name != "self"]
    of_symbols = {
        position: Mention(symbols[index], is_exact)
        for position, (index, is_exact) in sorted(link(words, [s.name for s in symbols]).items())
    }
    linked = list(dict.fromkeys(mention.symbol for mention in of_symbols.values()))
    owners = linked + [symbol for symbol in symbols if symbol not in linked]
    members = [(member, o) for o in owners if o.type != "function" for member in o.members]
    of_members = {
        position: Mention(members[index][0], is_exact, members[index][1])
        for position, (index, is_exact) in sorted(link(words, [m.name for m, _ in members]).items())
    }
    return Mentions(words, symbols, of_symbols, of_members)
