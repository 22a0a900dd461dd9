"""How a suggestion is named in menus."""

from contextor.candidate import Suggestion

_SOURCES = {
    "seq2tree": "generator",
    "workspace": "this file",
    "context": "context model",
    "languageModel": "language model",
}


def one_line(code: str) -> str:
    return " ⏎ ".join(line.strip() for line in code.split("\n"))


def origin_of(found: Suggestion) -> str:
    return found.origin.label if found.origin else _SOURCES.get(found.source, found.source)
