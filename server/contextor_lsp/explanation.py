"""`contextor suggest --explain`: what the generator read, how it writes the code, and scores."""

import textwrap
from collections.abc import Iterator, Sequence

from contextor.candidate import Suggestion
from contextor.context.request import Request
from contextor.seq2tree.source import Item, build_source
from contextor.seq2tree.tracing import Trace, TracedStep

_LITERALS = {"string", "code", "number"}


def explanation(request: Request, suggestions: Sequence[Suggestion], trace: Trace | None) -> str:
    source = build_source(request.comment.text, request.scope)
    slots = [*_slots(source.comment, "comment"), *_slots(source.scope, "scope")]
    untraced = (
        "none: the code is too long for the generator, or outside its grammar"
        if suggestions
        else ""
    )
    sections = {
        "Slots": _columns([("slot", "from", "read as", "copies", "tags"), *slots]) if slots else "",
        "Actions of the first candidate": _actions(trace) if trace else untraced,
        "Candidates": "\n".join(_candidate(n, found) for n, found in enumerate(suggestions, 1)),
    }
    return "\n\n".join(f"{t}\n{textwrap.indent(s or 'none', '  ')}" for t, s in sections.items())


def _slots(items: Sequence[Item], origin: str) -> Iterator[tuple[str, ...]]:
    for text, tags, copies in items:
        slot = next((tag for tag in tags if tag.startswith("var_")), "")
        if slot or _LITERALS.intersection(tags):
            written = " or ".join(dict.fromkeys(repr(token.text) for token in copies))
            others = (tag for tag in tags if tag not in (slot, "scope", "word"))
            yield slot or "literal", origin, text, written, " ".join(others)


def _actions(trace: Trace) -> str:
    head = [cell for title in trace.directions for cell in (title, "field", "p")]
    steps = zip(*trace.directions.values(), strict=True)
    return _columns([head, *([cell for step in both for cell in _cells(step)] for both in steps)])


def _cells(step: TracedStep) -> tuple[str, str, str]:
    return step.action, step.field, "-" if step.probability is None else f"{step.probability:.2f}"


def _candidate(number: int, found: Suggestion) -> str:
    summary = f"from {found.source}, confidence {found.confidence:.2f}"
    scores = ", ".join(f"{name}={value:.3g}" for name, value in found.scores.items() if value)
    lines = [*found.imports, *found.code.split("\n"), summary, *textwrap.wrap(scores, 90)]
    return f"{number}. " + "\n   ".join(lines)


def _columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
