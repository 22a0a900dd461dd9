"""Generated training data is code that runs, and is the same for the same seed."""

import ast
import collections
import inspect
import random
import re
import statistics
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import pytest

from contextor.recipes.compositions import compose
from contextor.recipes.corpus import Recipe, fill
from contextor.recipes.draft import FLAG_KEYS, NUMBER_KEYS
from contextor.recipes.example import Example
from contextor.recipes.local_calls import local_call

NUMBERS = [-3, 0, 1, 2, 3, 4, 6, 7]
WORDS = ["a", "ab", "ba", "aba", "AB", "12", "abab"]


def column(key: str) -> list[Any]:
    if key in NUMBER_KEYS:
        return NUMBERS
    return [True, False] if key in FLAG_KEYS else [*WORDS, ""]


def samples(keys: list[str]) -> dict[str | None, Any]:
    rng = random.Random(0)
    records = [{key: rng.choice(column(key)) for key in keys} for _ in range(400)]
    return {
        "int": 2,
        "str": "a",
        "numbers": NUMBERS,
        "strings": WORDS,
        "pairs": list(zip(WORDS, NUMBERS, strict=False)),
        "counts": dict(zip(WORDS, NUMBERS, strict=False)),
        "records": records,
        "objects": [SimpleNamespace(**record) for record in records],
        "dataframe": pd.DataFrame(records),
    }


def run_composition(recipe: Recipe) -> None:
    keys = {name: slot.choices[0] for name, slot in recipe.slots.items() if name[0] == "K"}
    others = {name: {"N": "2", "S": "a"}[name[0]] for name in recipe.slots if name[0] in "NS"}
    values = samples(list(keys.values()))
    variables = {name: values[slot.type] for name, slot in recipe.slots.items() if name[0] == "V"}
    modules = {"collections": collections, "statistics": statistics}
    eval(fill(recipe.code, keys | others), variables | modules)


def run_local_call(example: Example) -> None:
    """Python itself then checks that every name exists and every call fits its signature."""
    indent = example.above.rpartition("\n")[2]
    assert not indent.strip()
    source = example.above + example.code.replace("\n", "\n" + indent)
    # Lists get an item and functions a number to return, so that no call goes unexecuted.
    source = source.replace("= []", "= [1]")
    source = re.sub(r"(def (?!__init__).*:\s+)\.\.\.", r"\1return 1", source)
    namespace: dict[str, Any] = {}
    exec(source, namespace)
    last = ast.parse(source).body[-1]
    if isinstance(last, ast.FunctionDef):
        call_with_lists(namespace[last.name])
    elif isinstance(last, ast.ClassDef):
        assert isinstance(last.body[-1], ast.FunctionDef)
        call_with_lists(getattr(call_with_lists(namespace[last.name]), last.body[-1].name))


def call_with_lists(function: Callable[..., object]) -> object:
    return function(*([1] for _ in inspect.signature(function).parameters))


def test_compositions_run_on_sample_values() -> None:
    rng = random.Random(0)
    for _ in range(800):
        recipe = compose(rng)
        try:
            run_composition(recipe)
        except Exception as error:
            pytest.fail(f"{recipe.code}: {error!r}")


def test_a_composition_names_every_slot_of_its_code() -> None:
    rng = random.Random(1)
    for _ in range(2000):
        recipe = compose(rng)
        (phrasing,) = recipe.phrasings
        assert all(name in phrasing and name in recipe.code for name in recipe.slots), recipe
        assert not re.search(r"[\[\]|{}]", phrasing), phrasing


def test_local_calls_run_under_their_file() -> None:
    rng = random.Random(0)
    for _ in range(2000):
        example = local_call(rng)
        try:
            run_local_call(example)
        except Exception as error:
            pytest.fail(f"{example.above}# {example.comment}\n{example.code}\n{error!r}")


def test_a_local_call_takes_its_literals_from_the_comment() -> None:
    rng = random.Random(1)
    for _ in range(2000):
        example = local_call(rng)
        code = example.code.replace("sum(1 for", "sum(_ for")
        for literal in re.findall(r"'[^']*'|\b\d[\d.]*", code):
            assert literal in example.comment, example


@pytest.mark.parametrize("generate", [compose, local_call])
def test_a_seed_fixes_the_output(generate: Callable[[random.Random], object]) -> None:
    for seed in range(50):
        assert generate(random.Random(seed)) == generate(random.Random(seed))
