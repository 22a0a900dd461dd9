"""Code that can't work on the file's values is rejected, and code that can is not."""

import ast
import random
import re

import pytest

from contextor.checks.finishing import finish
from contextor.checks.rejection import Rejected
from contextor.checks.surroundings import Surroundings
from contextor.context.request import read
from contextor.recipes.compositions import compose
from contextor.recipes.corpus import read_corpus
from contextor.recipes.local_calls import local_call
from contextor.training.filling import fill_recipe

FILE = """
import json, math, re, statistics
from datetime import date
n, text, nums, words = 3, "a b", [2, 1], ["b", "a"]
users = [{"name": "Al", "age": 3}, {"name": "Bo", "age": 4}]
prices = {"tea": 2}
gap = date(2020, 1, 2) - date(2020, 1, 1)
mixed = [1, "a"]
def cost(weight, *, express=False, zone): return weight
class Cart:
    def __init__(self, owner): self.owner = owner
    def add(self, item, count=1): return count
    @staticmethod
    def empty(owner): return owner
    @property
    def size(self) -> int: return 1
cart = Cart("Al")
def wrapped(function): return lambda *more: 1
@wrapped
def decorated(): ...
def first(values: "list | str"): return values
"""
WRONG = """
sorted(users, key=lambda x: x.age)
users.sort(key=lambda x: x["age"].lower())
[x.upper() for x in nums]
[x for x in users if x["name"] > 3]
[x for x in users if x > 3]
[a for a, b in nums]
users["age"]
prices[:2]
n[0]
text + n
nums / n
len(n)
max(users)
sum(words)
", ".join(nums)
text.split(" ", 1, 2)
text.upper(1)
json.load(text)
math.sqrt(n, 2)
statistics.mean(nums, key=abs)
nums()
max(nums, key=2)
re.split("(|", text)
cart.size()
cost(1)
cost(1, 2, zone=3)
cost(1, weight=2, zone=3)
cart.add()
cart.add(1, amount=2)
Cart()
"""
RIGHT = """
sorted(users, key=lambda x: x["age"])
[n.upper() for n in words]
[text for text in text]
[i + x["age"] for i, x in enumerate(users)]
gap.days
mixed[1].upper()
max(n, 2)
sum([[1], [2]], [])
text * n
"%d" % n
cost(1, zone=2)
cost(*[1], **{"zone": 2})
cart.add(1, count=2)
cart.empty(1)
Cart.add(cart, 1, 2)
cart.size + 1
decorated(1, 2)
"""


def finished(above, comment, code):
    request = read(f"{above}# {comment}\n", above.count("\n"))
    return finish(ast.parse(code), request, Surroundings(request))


def run(code):
    exec(FILE + code, {})


@pytest.mark.parametrize("code", WRONG.strip().split("\n"))
def test_what_python_refuses_is_rejected(code):
    with pytest.raises((TypeError, AttributeError, KeyError, re.error)):
        run(code)
    with pytest.raises(Rejected):
        finished(FILE, "do it", code)


@pytest.mark.parametrize("code", RIGHT.strip().split("\n"))
def test_what_python_runs_is_kept(code):
    run(code)
    assert not finished(FILE, "do it", code).strangers


@pytest.mark.parametrize(
    ("above", "code"),
    [
        ("def f(*nums: int):\n    ", "sum(nums)"),
        ("def f(columns=False):\n    ", "len(columns)"),
        ("class Node:\n    def copy(self):\n        ", "Node()"),
        ("class Colour(Enum):\n    RED = 1\n", "Colour.RED.name"),
        ("total = 0\ntotal += load()\n", "total.mean()"),
        ("v = []\nif load():\n    v = ''\n", "v.append(1)"),
        ("line = open('a', 'rb').readline()\n", "line.decode()"),
        ("import time\nt = time.strptime('', '')\n", "t.tm_year"),
        ("from array import array\na = array('i')\n", "a.append(1)"),
        ("from numpy import sum\n", "sum([1], axis=0)"),
        ("from other import max\n", "max(key=lambda x: x)"),
    ],
)
def test_weak_evidence_rejects_nothing(above, code):
    assert code in finished(above, "do it", code).code


@pytest.mark.parametrize("code", ["cart.add and 1", "cart[0]", "cost.total", "cart.colour"])
def test_a_doubtful_use_of_a_member_is_counted(code):
    assert finished(FILE, "do it", code).strangers == 1


def test_a_type_guessed_from_use_only_casts_doubt():
    assert finished("a = load()\na.strip()\n", "do it", "a.decode()").strangers == 1


def test_the_checks_pass_what_the_model_is_taught():
    rng, problems = random.Random(0), []
    # A recipe that sets up its own samples may not suit the usual values of its types.
    recipes = [recipe for recipe in read_corpus() if not recipe.setup]
    recipes += [compose(rng) for _ in range(300)]
    examples = [fill_recipe(rng, recipe, rng.choice(recipe.phrasings)) for recipe in recipes]
    for example in [*examples, *(local_call(rng) for _ in range(300))]:
        try:
            finished(example.above, example.comment, example.code)
        except Rejected as reason:
            # Whether a comment asks for a risk, or a name is free, is not a matter of types.
            if not any(word in str(reason) for word in ("ask for that", "name", "hide", "already")):
                problems.append(f"{example.code}: {reason}")
    assert not problems
