"""Split a comment into words, numbers, quoted strings and backticked code."""

import ast
import re
import unicodedata
import warnings
from typing import Literal, NamedTuple

from contextor.grammar.tokens import Form, Token, form_of

_WORD = re.compile(
    r"""`(?P<code>[^`]+)`
    | (?<!\w)(?P<prefix>[rub]?)(?P<quote>['"])(?P<string>(?:\\.|[^\\])*?\\?)(?P=quote)(?!\w)
    | (?<!\w)[\u2018\u201c](?P<curly>.*?)[\u2019\u201d](?!\w)
    | (?<![\w\])])(?P<data>\[(?:[^][]|\[[^][]*\])*\]|\{[^{}]*\})
    | (?P<number>\d{1,3}(?:,\d{3})+(?![\w,.])|\d+(?:\.\d+)?(?:e-?\d+)?(?![\w]|[./-]\d))
    | (?P<path>https?://\S*[\w/]|(?<![\w/])[~.]*/[\w./-]*[\w/]|[\w/-]*\*?\.(?:EXTENSIONS)\b(?![.(]\w))
    | \w+(?:\.\w+)*
    | \S""".replace(
        "EXTENSIONS",
        "txt|csv|tsv|jsonl?|ya?ml|toml|ini|xml|html|md|log|py|png|jpe?g|pdf|zip|gz|db|xlsx|pkl|npy",
    ),
    re.VERBOSE,
)
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBER_WORDS = _NUMBER_WORDS.split()
# Only escapes that people mean as escapes: `\d` is a pattern, and `C:\new` a path.
_ESCAPED = re.compile(r"""(?![A-Za-z]:\\[^\\])(?:[^\\]|\\[ntr0xu\\'"])*""")
_CLAUSE_END = re.compile(r"(?:[,;]| and| then)+ ")


class Word(NamedTuple):
    kind: Literal["word", "number", "string", "name", "code"]
    text: str


def split_words(comment: str) -> list[Word]:
    words = []
    for match in _WORD.finditer(comment):
        if match["code"]:
            words.append(_backticked(match["code"].strip()))
        elif match["quote"]:
            words.append(
                Word("string", _unescaped(match["string"], match["prefix"], match["quote"]))
            )
        elif match["curly"] is not None or match["path"]:
            words.append(Word("string", match["curly"] or match["path"] or ""))
        elif match["data"] and (code := _expression(match["data"])):
            words.append(Word("code", code))
        elif match["data"]:
            words += [Word("word", part) for part in re.findall(r"\w+|\S", match["data"])]
        elif match["number"]:
            words.append(Word("number", match["number"].replace(",", "")))
        elif unicodedata.category(match[0][0]) not in ("So", "Mn", "Cf") or match[0] == "°":
            words.append(Word("word", match[0]))  # But not an emoji, which asks for nothing.
    return words


def clause_count(comment: str) -> int:
    return len(_CLAUSE_END.split(comment))


def name_words(name: str) -> list[str]:
    """`self.maxHTTPRetries` gives max, http, retries."""
    found = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", name.removeprefix("self."))
    return [word.lower() for word in found] or [name]


def _backticked(text: str) -> Word:
    if form_of(Token("name", text)) is not Form.INVALID:
        return Word("name", text)
    match = _WORD.fullmatch(text)
    if match and (match["quote"] or match["number"]):
        return split_words(text)[0]
    code = _expression(text)
    return Word("code", code) if code else Word("string", text)


def _expression(text: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(ast.parse(text, mode="eval"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _unescaped(content: str, prefix: str, quote: str) -> str:
    is_escaped = prefix != "r" and "\\" in content and _ESCAPED.fullmatch(content)
    literal = _expression(quote + content + quote) if is_escaped else None
    value = ast.literal_eval(literal) if literal else content
    return value if isinstance(value, str) else content
