"""Choose the arguments of a made-up call, and say just enough to determine them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from contextor.recipes import call_words as words
from contextor.recipes.call_scope import Scope
from contextor.recipes.wording import say

_GENERIC = (
    "value",
    "data",
    "x",
    "n",
    "raw",
    "current",
    "target",
    "first",
    "other",
    "chosen",
    "src",
)


@dataclass(frozen=True)
class Argument:
    parameter: str
    code: str
    said: str
    is_evident: bool = False  # The variable's name tells which parameter it is for.


def choose_argument(scope: Scope, parameter: str) -> Argument:
    rng = scope.rng
    value = words.literal(rng, parameter)
    if parameter in words.QUANTITIES + words.TEXTS and rng.random() < 0.3:
        return Argument(parameter, value, value)
    related = f"{rng.choice((*words.MODIFIERS, 'my', 'my'))}_{parameter}"
    name = rng.choices([parameter, related, rng.choice(_GENERIC)], [6, 2.5, 1.5])[0]
    while not scope.is_free(name):
        name = f"{rng.choice(words.MODIFIERS)}_{parameter}"
    said = name.replace("_", " ") if rng.random() < 0.4 else name
    is_evident = name.endswith(parameter)
    if is_evident and not name.startswith("my_") and rng.random() < 0.25:
        said = f"the {said}"
    return Argument(parameter, scope.define(name, value), said, is_evident)


def choose_option(rng: random.Random, option: str) -> tuple[str, str]:
    """A keyword argument, and the words that end the comment."""
    said = option.replace("_", " ")
    if option in words.FLAGS:
        pattern = f", {said}|, with {said} [on|enabled|]|, {said} true|, {option}=True"
        return f"{option}=True", say(rng, pattern)
    value = rng.choice([number for number in words.NUMBERS if number.isdigit()])
    pattern = f", {said} {value}|, with {said} [of|set to||] {value}|, {option}={value}"
    return f"{option}={value}", say(rng, pattern)


def mention(rng: random.Random, arguments: Sequence[Argument], leads: str) -> str:
    """`leads` is a pattern for the word that comes before the arguments."""
    if rng.random() < 0.35:
        arguments = [argument for argument in arguments if not argument.is_evident]
        # With some left out, position no longer tells which parameter a value is for.
        is_labelled = len(arguments) > 1 or rng.random() < 0.7
    else:
        is_labelled = rng.random() < 0.4
    if not arguments:
        return ""
    if (is_labelled or all(a.is_evident for a in arguments)) and rng.random() < 0.4:
        arguments = rng.sample(list(arguments), len(arguments))
    parts = [_labelled(rng, argument) if is_labelled else argument.said for argument in arguments]
    if is_labelled and not arguments[0].is_evident:
        leads = "with|with|for|using"
    if len(parts) > 1:
        link = say(rng, "and|and|and|," if leads.startswith("with") else "and|and|with|using|,")
        parts[-2:] = [f"{parts[-2]} {link} {parts[-1]}"]
    return f"{say(rng, leads)} {', '.join(parts)}"


def _labelled(rng: random.Random, argument: Argument) -> str:
    if argument.is_evident:
        return argument.said
    label, value = argument.parameter, argument.said
    if value[0].isalpha():
        return say(rng, f"{value} as [the|] {label}|{label}={value}|{label} {value}")
    return say(rng, f"{label} {value}|{label} {value}|{label}={value}|{value} as [the|] {label}")
