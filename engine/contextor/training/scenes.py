"""Make up the file above a comment: the variables that the code needs, among distractors."""

import ast
import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from contextor.checks.libraries import LIBRARIES, import_statement
from contextor.checks.names import BUILTINS, free_names
from contextor.context.linking import singular
from contextor.context.words import name_words
from contextor.grammar.tokens import is_identifier
from contextor.recipes import call_words
from contextor.recipes.slot_types import SLOT_TYPES

_NOUNS = call_words.THINGS + call_words.QUANTITIES + call_words.TEXTS
KEYS = call_words.QUANTITIES + call_words.TEXTS
_CARELESS = "a b c d l s t x y z foo data my_list myList lst1 my_dict my_str var tmp obj val L res"
_COMMON_TYPES = ("str", "int", "float", "list", "strings", "numbers", "dict", "function")
_COMMON_LIBRARIES = (
    *("os", "sys", "re", "json", "math", "time", "random", "datetime", "logging", "collections"),
    *("Path", "np", "pd", "itertools", "csv", "argparse", "subprocess", "requests"),
)


class Variable(NamedTuple):
    name: str
    type: str | None  # None if nothing in the file shows it.
    members: tuple[str, ...] = ()
    is_told_by_name: bool = False  # `celsius` stands out from other floats.
    definition: str = ""  # In place of one of the type's usual ones.


def fresh_name(rng: random.Random, usual: Sequence[str], taken: set[str]) -> str:
    """Adds the name to `taken`."""
    while True:
        name, luck = rng.choice(usual), rng.random()
        if luck < 0.2:
            name = f"{rng.choice(call_words.MODIFIERS + _NOUNS)}_{name}"
        elif luck < 0.26:
            name = rng.choice(_CARELESS.split())
        elif luck < 0.32:
            name = rng.choice(_NOUNS) + "s" * usual[0].endswith("s")
        if is_identifier(name) and not (name in taken or name in BUILTINS or name in LIBRARIES):
            taken.add(name)
            return name


def scene(
    rng: random.Random, needed: Sequence[Variable], comment: str, code: str, taken: set[str]
) -> str:
    """A variable named `self.x` puts the comment in a method."""
    implied = [v for v in needed if v.name.removeprefix("self.") not in comment]
    variables = [*needed, *_distractors(rng, comment, implied, taken)]
    rng.shuffle(variables)
    # What a comment leaves unsaid was usually defined a moment ago.
    variables.sort(key=lambda variable: variable in implied and rng.random() < 0.7)
    parameters = [v.name for v in variables if v.type is None and "." not in v.name]
    lines = [f"{v.name} = {_definition(rng, v)}" for v in variables if v.name not in parameters]
    top = "".join(f"{import_statement(n, LIBRARIES[n])}\n" for n in _libraries(rng, code))
    top += _class_definition(rng, needed, taken)
    parameters[:0] = ["self"] * any("." in variable.name for variable in variables)
    if not parameters:
        return top + "".join(f"{line}\n" for line in lines)
    name = f"{rng.choice(list(call_words.VERBS))}_{rng.choice(_NOUNS)}"
    header = f"def {name}({', '.join(parameters)}):\n    "
    return top + header + "".join(f"{line}\n    " for line in lines)


def _distractors(
    rng: random.Random, comment: str, implied: Sequence[Variable], taken: set[str]
) -> list[Variable]:
    rivals = {variable.type for variable in implied if not variable.is_told_by_name}
    variables = []
    for _ in range(rng.choice((0, 0, 0, 1, 2, 3, 6, 7))):
        type_ = rng.choice(_COMMON_TYPES if rng.random() < 0.7 else list(SLOT_TYPES))
        usual = SLOT_TYPES[type_].names
        if rng.random() < 0.16:  # Named after a word that the comment uses only as English.
            prefix = rng.choice(("", f"{rng.choice(_NOUNS)}_"))
            usual = tuple(prefix + w for w in re.findall(r"\b[a-z]{3,}\b", comment)) or usual
        if type_ not in rivals:
            is_typed = rng.random() < 0.8 or bool(implied)
            variables.append(Variable(fresh_name(rng, usual, taken), type_ if is_typed else None))
    return variables


def _libraries(rng: random.Random, code: str) -> list[str]:
    used = [name.id for name in free_names(ast.parse(code)) if name.id in LIBRARIES]
    names = rng.sample(_COMMON_LIBRARIES, rng.choice((0, 0, 0, 0, 1, 2, 4)))
    names += used if rng.random() < 0.5 else []
    rng.shuffle(names)
    return list(dict.fromkeys(names))


def _class_definition(rng: random.Random, needed: Sequence[Variable], taken: set[str]) -> str:
    """Objects usually have their class in the file, under a name much like theirs."""
    instances = [variable for variable in needed if variable.type in ("object", "objects")]
    if not instances or rng.random() < 0.4:
        return ""
    name = singular(name_words(instances[0].name)[-1]).title()
    if name in taken or name in LIBRARIES or not is_identifier(name):
        return ""
    fields = "".join(f"    {member}: Any\n" for member in instances[0].members or ("name",))
    return f"class {name}:\n{fields}"


def _definition(rng: random.Random, variable: Variable) -> str:
    if variable.type is None:
        return "load()"
    members = [
        *variable.members,
        *rng.sample(_NOUNS if variable.type == "counts" else KEYS, rng.choice((0, 1, 2, 3))),
    ] or ["name"]
    rng.shuffle(members)
    # Unknown values suit any code. A dict of numbers alone is read as another type.
    values = dict.fromkeys(members, "1" if variable.type == "counts" else "load()")
    parts = {
        "DICT": "{" + ", ".join(f"{key!r}: {value}" for key, value in values.items()) + "}",
        "KEYWORDS": ", ".join(f"{key}={value}" for key, value in values.items()),
        "RECORD": "Record",
    }
    definition = variable.definition or rng.choice(SLOT_TYPES[variable.type].definitions)
    return re.sub("|".join(parts), lambda part: parts[part[0]], definition)
