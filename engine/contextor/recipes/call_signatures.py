"""Make up a function: its name, its parameters, and how a comment refers to it."""

import random
from dataclasses import dataclass

from contextor.recipes import call_words as words
from contextor.recipes.wording import say

NOUNS = words.THINGS + words.QUANTITIES + words.TEXTS
_COMPUTING = ("get", "compute", "calculate", "calc", "estimate", "measure", "predict", "find")


@dataclass(frozen=True)
class Signature:
    name: str
    parameters: tuple[str, ...]
    option: str = ""  # A last parameter, which has a default.
    verb: str = ""  # Empty where the name is a noun, or a question such as `is_ready`.
    topic: str = ""  # The rest of the name, in words.

    @property
    def is_predicate(self) -> bool:
        return self.name.startswith("is_")

    def define(self, rng: random.Random, *, is_method: bool = False) -> list[str]:
        is_typed = rng.random() < 0.25
        parameters = ["self"] * is_method
        parameters += [name + _annotation(name) * is_typed for name in self.parameters]
        if self.option:
            is_flag = self.option in words.FLAGS
            default = "False" if is_flag else rng.choice(["None", "1", "3", "10"])
            parameters.append(f"{self.option}={default}")
        head = f"def {self.name}({', '.join(parameters)}):"
        return [f"{head} ..."] if rng.random() < 0.2 else [head, "    ..."]

    def said_verb(self, rng: random.Random, taken: tuple[str, ...]) -> str:
        """The verb or, now and then, a synonym that is none of the verbs `taken` by others."""
        synonyms = [word for word in words.VERBS.get(self.verb, ()) if word not in taken]
        return rng.choice(synonyms) if synonyms and rng.random() < 0.22 else self.verb


def make_signatures(rng: random.Random, count: int) -> list[Signature]:
    """The first is the one to call. The others often share its verb or noun, but never both."""
    first = _signature(rng, "", "")
    signatures = [first]
    while len(signatures) < count:
        verb = first.verb if rng.random() < 0.25 else ""
        other = _signature(rng, verb, first.topic.split()[-1] if rng.random() < 0.35 else "")
        are_alike = not (first.verb and other.verb) or _overlap(first.verb, other.verb)
        if are_alike and other.topic == first.topic:
            continue
        if all(other.name != signature.name for signature in signatures):
            signatures.append(other)
    return signatures


def _overlap(verb: str, other: str) -> bool:
    if verb in _COMPUTING and other in _COMPUTING:
        return True
    return any(word in (other, *words.VERBS[other]) for word in (verb, *words.VERBS[verb]))


def _signature(rng: random.Random, verb: str, noun: str) -> Signature:
    form = "action" if verb else say(rng, "action|action|action|action|value|value|[test|bare]")
    if noun not in NOUNS:
        noun = rng.choice(words.QUANTITIES if form == "value" else words.THINGS + NOUNS)
    count = rng.choice([0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3])
    parameters = [rng.choice(NOUNS) for _ in range(count)]
    if form == "test":
        quality = rng.choice(words.QUALITIES)
        name = f"is_{quality}_{noun}" if rng.random() < 0.4 else f"is_{quality}"
        return Signature(name, (noun,), topic=quality)
    topic = [noun]
    if rng.random() < (0.8 if form == "value" else 0.3):
        topic.insert(0, rng.choice(words.MODIFIERS + words.THINGS))
    if form == "value":
        verb = rng.choice(_COMPUTING) if rng.random() < 0.5 or len(topic) == 1 else ""
        parameters = [name for name in parameters if name != noun]
    else:
        verb = verb or rng.choice(list(words.VERBS))
        if parameters and rng.random() < 0.55:
            parameters[0] = noun
        elif not parameters and rng.random() < 0.5:
            topic[-1] = words.plural(noun)
    option = rng.choice(words.FLAGS + words.SETTINGS) if rng.random() < 0.25 else ""
    name = verb if form == "bare" and verb != "set" else "_".join(filter(None, [verb, *topic]))
    unique = tuple(name for name in dict.fromkeys(parameters) if name != option)
    return Signature(name, unique, option, verb, " ".join(topic))


def _annotation(parameter: str) -> str:
    if parameter in words.QUANTITIES:
        return ": float"
    return ": str" if parameter in words.TEXTS else ""
