"""The encoder's input: the comment, then the part of the scope that is likely to matter.

Each item has words for the encoder to read, tags whose embeddings are added to them, and the
tokens that copying it writes. A variable takes a slot (`var_0`) that its mentions and members
share. A quoted string or piece of code is replaced by one word for its shape, so the model never
reads the user's literal: copying the slot restores it exactly.

Changing what this module produces changes the meaning of trained weights.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from contextor.context.mentions import Mention, find_mentions
from contextor.context.symbols import Scope, Symbol
from contextor.context.words import NUMBER_WORDS, Word, name_words
from contextor.grammar.tokens import Form, Token, form_of

_SLOTS = 12
_SHOWN_SYMBOLS = 6
_SHOWN_MEMBERS = 4
_SHOWN_PARAMETERS = 5
_SHOWN_MODULES = 3
_TYPES = (
    "unknown str bytes file url int float bool list numbers strings records objects pairs nested "
    "dict counts set tuple counter deque object function class path handle date datetime "
    "timedelta dataframe series array matrix axes response connection cursor parser logger"
)
TAGS = (
    *("word", "number", "string", "name", "code", "scope", "module", "loose", "continued"),
    *("key", "attribute", "method", "parameter"),
    *(f"type_{name}" for name in _TYPES.split()),
    *(f"var_{slot}" for slot in range(_SLOTS)),
)
_SHAPES = {
    "url": r"https?://.*",
    "space": r"\s+",
    "empty": r"",
    "number": r"[\d.]+\d|\d",
    "format": r".*(%[-.\d]*[A-Za-z]|\{\w*(:.*)?\}).*",
    "pattern": r".*(\\[dwsb]|\[.+\][*+]|\.[*+]).*",
    "symbol": r"[\W_]+",
    "letter": r"\w",
    "word": r"\w+",
    "path": r"\S*[/\\]\S*",
}


class Item(NamedTuple):
    text: str
    tags: tuple[str, ...]
    copies: tuple[Token, ...]  # At most one of each kind.


class Source(NamedTuple):
    comment: tuple[Item, ...]
    scope: tuple[Item, ...]


def build_source(comment: str, scope: Scope) -> Source:
    words, symbols, of_symbols, of_members = find_mentions(comment, scope)
    linked = list(dict.fromkeys(mention.symbol for mention in of_symbols.values()))
    mentioned = [(m.owner, m.symbol) for m in of_members.values() if m.owner]
    shown = _most_relevant(symbols, linked, mentioned)
    slots = {symbol.name: f"var_{index % _SLOTS}" for index, symbol in enumerate(shown)}

    items = []
    for position, word in enumerate(words):
        item = _word_item(word)
        if (found := of_members.get(position)) and (owner := found.owner):
            item = _linked(item, found, _member_item(owner, found.symbol, slots[owner.name]))
        if (found := of_symbols.get(position)) and (found.is_exact or position not in of_members):
            item = _linked(item, found, _symbol_item(found.symbol, slots[found.symbol.name]))
        items.append(item)

    spelled_out = {mention.symbol for mention in of_symbols.values() if mention.is_exact}
    mentioned_members = [member for _, member in mentioned]
    # A comment that names no variable, such as "the cheapest one", needs the nearest keys.
    with_members = [s for s in shown if s.members and s.type not in ("function", "class")]
    detailed = linked or with_members[:1]
    rest = [
        item
        for symbol in shown
        for item in _scope_items(symbol, slots[symbol.name], symbol in detailed, mentioned_members)
        if symbol not in spelled_out or symbol.members
    ]
    return Source(tuple(items), (*rest, *_module_items(scope, words)))


def _most_relevant(
    symbols: Sequence[Symbol], linked: Sequence[Symbol], mentioned: Sequence[tuple[Symbol, Symbol]]
) -> list[Symbol]:
    named = list(dict.fromkeys([*linked, *(owner for owner, _ in mentioned)]))
    called = [*linked, *(member for _, member in mentioned)]
    parameters = {p.name for f in called if f.type in ("function", "class") for p in f.members}
    others = [symbol for symbol in symbols if symbol not in named]
    others.sort(key=lambda symbol: symbol.name.removeprefix("self.") not in parameters)
    return named + others[: max(_SHOWN_SYMBOLS - len(named), 2)]


def _word_item(word: Word) -> Item:
    kind, text = word
    if kind == "code":
        shape = {"[": "list", "{": "dictionary", "(": "pair"}.get(text[0], "expression")
        return _item(shape, (kind,), Token("code", text), Token("string", text))
    number = str(NUMBER_WORDS.index(text)) if kind == "word" and text in NUMBER_WORDS else text
    copies = [Token("name", text), Token("string", text)]
    if form_of(Token("code", number)) is Form.NUMBER:
        copies.append(Token("code", number))
    if kind == "string":
        return _item(_shape(text), (kind,), *copies)
    return _item(" ".join(name_words(text)), (kind,), *copies)


def _shape(text: str) -> str:
    if extension := re.fullmatch(r"(?!https?:)\S*\.([a-z]{1,5})", text):
        return extension[1]
    return next((shape for shape, form in _SHAPES.items() if re.fullmatch(form, text)), "text")


def _symbol_item(symbol: Symbol, slot: str) -> Item:
    text = " ".join(name_words(symbol.name))
    return _item(text, (f"type_{symbol.type}", slot), Token("name", symbol.name))


def _member_item(owner: Symbol, member: Symbol, slot: str) -> Item:
    role = "attribute" if owner.type in ("object", "objects", "class") else "key"
    role = "method" if member.type == "function" else role
    role = "parameter" if owner.type == "function" else role
    copies = Token("name", member.name), Token("string", member.name)
    return _item(" ".join(name_words(member.name)), (role, slot), *copies)


def _linked(item: Item, found: Mention, meaning: Item) -> Item:
    tags = item.tags + meaning.tags + (() if found.is_exact else ("loose",))
    copies = {token.kind: token for token in item.copies + meaning.copies}
    return Item(item.text, tuple(dict.fromkeys(tags)), tuple(copies.values()))


def _scope_items(
    symbol: Symbol, slot: str, shows_members: bool, mentioned: Sequence[Symbol]
) -> Iterator[Item]:
    items = [_symbol_item(symbol, slot)]
    if shows_members:
        count = _SHOWN_PARAMETERS if symbol.type in ("function", "class") else _SHOWN_MEMBERS
        members = [m for m in symbol.members if symbol.type == "class" or m not in mentioned]
        items += [_member_item(symbol, member, slot) for member in members[:count]]
    for method in symbol.members:
        if method in mentioned and method.type == "function":
            items += [_member_item(method, p, slot) for p in method.members[:_SHOWN_PARAMETERS]]
    return (item._replace(tags=("scope", *item.tags)) for item in items)


def _module_items(scope: Scope, words: Sequence[Word]) -> Iterator[Item]:
    """The file's libraries hint at the idiom. The checks fit names to its aliases afterwards."""
    modules = list(dict.fromkeys(i.target.split(".")[0] for i in reversed(scope.imports)))
    written = {word.text.lower() for word in words}
    modules = sorted(filter(None, modules), key=lambda module: module not in written)
    return (_item(module, ("scope", "module")) for module in modules[:_SHOWN_MODULES])


def _item(text: str, tags: tuple[str, ...], *copies: Token) -> Item:
    return Item(text, tags, tuple(t for t in copies if form_of(t) is not Form.INVALID))
