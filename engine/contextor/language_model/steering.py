"""Which statements a model may begin, by their first word. The grammar knows only their syntax."""

import math
import re

from contextor.language_model.asking import Asked

DEFINING = ("def", "class", "@")
_AGAINST_PRINTING = 3.0  # Not a ban: "fizzbuzz" prints without saying so.


def may_begin(word: str, asked: Asked) -> bool:
    """Models wrap a single statement in a function, and call one that they were to write."""
    if asked.definition:
        return word in (*DEFINING, "async", "import", "from")
    return asked.perhaps_a_definition or word not in DEFINING


def doubt(word: str, above: str, asked: Asked) -> float:
    """The log-probability that an inner statement loses. Models print what they were to store."""
    if above.rstrip().endswith(("(", "[", "{", ",")):  # An argument, such as `return_counts`.
        return 0
    if word == "return" and not (
        asked.may_return or asked.returning or re.search(r"\bdef ", above)
    ):
        return math.inf
    return _AGAINST_PRINTING * (word == "print" and not asked.printing)
