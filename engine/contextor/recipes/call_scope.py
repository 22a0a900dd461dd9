"""The variables around a made-up call, and the file that defines them."""

import random
from dataclasses import dataclass, field

from contextor.recipes import call_words as words
from contextor.recipes.call_signatures import NOUNS, Signature


@dataclass
class Scope:
    rng: random.Random
    place: str  # Where the comment is: "module", "function", "instance" or "method".
    signatures: list[Signature]
    instance: str
    class_name: str
    constructor: tuple[str, ...]
    variables: dict[str, str] = field(default_factory=dict)  # Name to literal.
    attributes: dict[str, str] = field(default_factory=dict)

    @property
    def receiver(self) -> str:
        return {"instance": f"{self.instance}.", "method": "self."}.get(self.place, "")

    def is_free(self, name: str) -> bool:
        functions = [signature.name for signature in self.signatures]
        return name not in (*self.variables, *self.attributes, *functions, self.instance)

    def define(self, name: str, value: str) -> str:
        """Returns the code that reads the new variable."""
        if self.place == "method" and self.rng.random() < 0.55:
            self.attributes[name] = value
            return f"self.{name}"
        self.variables[name] = value
        return name

    def add_distractors(self, avoided: tuple[str, ...]) -> None:
        for noun in self.rng.sample(NOUNS, self.rng.randint(0, 3)):
            if self.is_free(noun) and noun not in avoided:
                self.define(noun, words.literal(self.rng, noun))

    def write(self) -> str:
        """The file, up to the comment's `#`."""
        has_class = bool(self.class_name)
        blocks = [
            signature.define(self.rng, is_method=has_class)
            for signature in self.rng.sample(self.signatures, len(self.signatures))
        ]
        variables = self._shuffled(self.variables)
        if has_class and (self.place == "method" or self.constructor):
            blocks.insert(0, self._initialiser())
        if self.place == "method":
            blocks.append(self._caller(variables, ["self"]))
        lines = [line for block in blocks for line in [*block, ""]]
        if has_class:
            lines = [f"class {self.class_name}:", *_indented(lines)]
        if self.place == "method":
            return "\n".join(lines[:-1]) + "\n" + " " * 8
        if self.place == "function":
            return "\n".join([*lines, *self._caller(variables, []), " " * 4])
        if self.place == "instance":
            values = ", ".join(words.literal(self.rng, noun) for noun in self.constructor)
            position = self.rng.randint(0, len(variables))
            variables.insert(position, (self.instance, f"{self.class_name}({values})"))
        assignments = [f"{name} = {value}" for name, value in variables]
        if self.place == "module" and self.rng.random() < 0.2:
            return "\n".join([*assignments, "", *lines, ""])
        return "\n".join([*lines, *assignments, *[""] * self.rng.randint(1, 2)])

    def _shuffled(self, values: dict[str, str]) -> list[tuple[str, str]]:
        # Otherwise the order of the definitions would give away the order of the arguments.
        return self.rng.sample(list(values.items()), len(values))

    def _initialiser(self) -> list[str]:
        passed, body = list(self.constructor), [f"self.{n} = {n}" for n in self.constructor]
        for name, value in self._shuffled(self.attributes):
            if self.rng.random() < 0.5:
                passed.append(name)
                value = name
            body.append(f"self.{name} = {value}")
        return [f"def __init__({', '.join(['self', *passed])}):", *_indented(body or ["..."])]

    def _caller(self, variables: list[tuple[str, str]], first: list[str]) -> list[str]:
        name = self.rng.choice(["main", f"{self.rng.choice(list(words.VERBS))}_all", "step", "go"])
        passed = self.rng.randint(0, len(variables))
        parameters = ", ".join(first + [variable for variable, _ in variables[:passed]])
        body = [f"{variable} = {value}" for variable, value in variables[passed:]]
        return [f"def {name}({parameters}):", *_indented(body)]


def _indented(lines: list[str]) -> list[str]:
    return [line and f"    {line}" for line in lines]
