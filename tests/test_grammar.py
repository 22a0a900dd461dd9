"""The transition system and its masks, with no network. Needs only pytest, on any Python."""

import ast
import os
import random
import subprocess
import sys
import sysconfig
import warnings
from pathlib import Path

import pytest

from contextor.grammar.asdl import Production, Tree, python_grammar
from contextor.grammar.from_ast import from_ast
from contextor.grammar.masks import Masks
from contextor.grammar.permissions import (
    ASYNC_FUNCTION_BODY,
    CLASS_BODY,
    FUNCTION_BODY,
    MODULE_BODY,
    Allow,
)
from contextor.grammar.to_ast import to_ast
from contextor.grammar.tokens import Form, Token, form_of
from contextor.grammar.transitions import REDUCE, Direction, Frontier, derivation

GRAMMAR = python_grammar()
MASKS = Masks(GRAMMAR)
PLACES = {
    "": MODULE_BODY,
    "class C:": CLASS_BODY,
    "def f():": FUNCTION_BODY,
    "async def f():": ASYNC_FUNCTION_BODY,
    "while True:": MODULE_BODY | Allow.BREAK,
}
RARE_SYNTAX = {
    (3, 11): """
async def f(a, /, b=1, *c: *T, d, e=2, **g) -> int:
    async with a as (b, *c), d:
        return [x async for x in await b if (y := x)]
f(*a, k=1, **b)[1:2, ::3, *c]
x = f'{a!r:>{width}} {{}} {b!a}', u'u', b'\\xff', 1e999, 2j, ..., {**a, 1: 2}, 0 < a <= 1
(x): int = 1
del (a, [b.c]), d[0]
from . import *
from ..a.b import c as d
try: pass
except* E as e: raise X from e
match x:
    case 1 | -2 | 'a' | a.b | None: pass
    case [a, *_] | (*_, a): pass
    case {'k': 1 + 2j, **rest} if rest: pass
    case C(1, k=[*b]) as c: pass
    case 1 | _: pass
""",
    (3, 13): "type A[T: int, *Ts, **P] = T\nclass C[T = int]: pass",
    (3, 14): "t'{a!r:>3} b'",
    (3, 15): "lazy import a\nlazy from a import b\n[*a for a in b]\n{**a for a in b}",
}


def standard_library():
    """Its own test suites are four times the rest: set WHOLE_STDLIB=1 to include them."""
    root = Path(sysconfig.get_path("stdlib"))
    skipped = {"site-packages"} | (set() if os.getenv("WHOLE_STDLIB") else {"test", "tests"})
    for path in sorted(root.rglob("*.py")):
        if skipped.isdisjoint(path.relative_to(root).parts):
            try:
                compile(path.read_bytes(), path, "exec", dont_inherit=True)
            except SyntaxError:
                continue  # Deliberately broken samples.
            yield path, ast.parse(path.read_bytes())


def dump(module):
    for node in ast.walk(module):
        if type(node).__name__ == "Interpolation":
            node.str = ast.unparse(node.value)  # Source text, not structure.
    return ast.dump(module)


def replay(tree, direction):
    state = Frontier(GRAMMAR.root, direction)
    for field, action in derivation(tree, direction):
        assert state.field is field
        state = state.apply(action)
    return state


def assert_rebuilds(module, label):
    tree = from_ast(module, GRAMMAR)
    assert all(replay(tree, direction) == tree for direction in Direction), label
    is_same = dump(to_ast(tree)) == dump(module)
    assert is_same, label


def passes_masks(code, place=MODULE_BODY, masks=MASKS):
    tree = from_ast(ast.parse(code) if isinstance(code, str) else code, GRAMMAR)
    verdicts = {_passes(tree, direction, place, masks) for direction in Direction}
    assert len(verdicts) == 1, "the two directions disagree"
    return verdicts.pop()


def _passes(tree, direction, place, masks):
    state = Frontier(GRAMMAR.root, direction)
    for _, action in derivation(tree, direction):
        legal = masks.legal(state, place, 10**6)
        if isinstance(action, Token):
            is_legal = form_of(action) in legal.forms and action not in masks.taken(state)
        else:
            is_legal = legal.can_reduce if action == REDUCE else action in legal.productions
        if not is_legal:
            return False
        state = state.apply(action)
    return True


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
def test_actions_rebuild_the_standard_library_in_both_orders():
    statements = 0
    for path, module in standard_library():
        if module.body:
            assert_rebuilds(module, path)
            statements += sum(isinstance(node, ast.stmt) for node in ast.walk(module))
    assert statements > 50_000


@pytest.mark.parametrize("version", [v for v in RARE_SYNTAX if v <= sys.version_info])
def test_actions_rebuild_rare_syntax(version):
    assert_rebuilds(ast.parse(RARE_SYNTAX[version]), version)


def test_right_to_left_mirrors_the_tree_not_the_sequence():
    tree = from_ast(ast.parse("[1, 2 + 3]"), GRAMMAR)
    actions = [getattr(a, "text", str(a)) for _, a in derivation(tree, Direction.RIGHT_TO_LEFT)]
    assert actions == ["Expr", "List", "BinOp", "3", "Add", "2", "1", "Reduce", "Reduce"]


@pytest.mark.parametrize("module", ["argparse", "asyncio.tasks", "dataclasses", "textwrap"])
def test_masks_admit_real_code(module):
    path = Path(sysconfig.get_path("stdlib"), *module.split(".")).with_suffix(".py")
    statements = [n for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.stmt)]
    simple = [n for n in statements if not hasattr(n, "body")]
    place = FUNCTION_BODY | ASYNC_FUNCTION_BODY | MODULE_BODY | Allow.BREAK | Allow.NONLOCAL
    admitted = sum(passes_masks(ast.Module([n], []), place) for n in simple)
    assert admitted >= 0.98 * len(simple)


@pytest.mark.parametrize(
    ("code", "legal_under"),
    [
        ("return 1", ["def f():", "async def f():"]),
        ("yield from a", ["def f():"]),
        ("await a", ["async def f():"]),
        ("[x async for x in a]", ["async def f():"]),
        ("break", ["while True:"]),
        ("for x in a: continue", list(PLACES)),
        ("from a import *", ["", "while True:"]),
        ("for x in a:\n  def g(): break", []),
        ("for x in a: pass\nelse: break", ["while True:"]),
        ("[(yield) for x in a]", []),
        ("lambda: await a", []),
        ("f(k=1, k=2)", []),
        ("def g(a, *a): pass", []),
        ("*a, *b = c", []),
        ("try: pass\nexcept: pass\nexcept E: pass", []),
        ("match a:\n  case _: pass\n  case 1: pass", []),
    ],
)
def test_masks_follow_the_place(code, legal_under):
    assert [head for head, place in PLACES.items() if passes_masks(code, place)] == legal_under


def test_masks_follow_the_target_version():
    code = "match a:\n  case 1: pass"
    assert passes_masks(code, masks=Masks(GRAMMAR, (3, 10)))
    assert not passes_masks(code, masks=Masks(GRAMMAR, (3, 9)))


@pytest.mark.parametrize("text", ["class", "None", "a.if", "1a", "a b", "", "\uff49\uff46"])
def test_keywords_and_non_identifiers_are_no_names(text):
    assert form_of(Token("name", text)) is Form.INVALID


def random_tree(rng, place, steps):
    """Productions are as likely as tokens, which reaches far odder trees than a network does."""
    tokens = [
        *(Token("name", f"n{rng.randrange(1000)}") for _ in range(12)),
        *(Token("string", text) for text in ("a", "it's", "{", "\n")),
        *(Token("name", "a.b"), Token("code", "1"), Token("code", "[1, 2]")),
    ]
    state = Frontier(GRAMMAR.root, rng.choice(list(Direction)))
    for steps_left in range(steps, 0, -1):
        legal = MASKS.legal(state, place, steps_left)
        fresh = Token("name", f"v{steps_left}")
        choices = [
            *sorted(legal.productions, key=lambda production: production.name),
            *(t for t in [*tokens, fresh] if form_of(t) in legal.forms),
        ]
        choices = [c for c in choices if isinstance(c, Production) or c not in MASKS.taken(state)]
        closes = legal.can_reduce and (not choices or rng.random() < 0.5)
        action = REDUCE if closes else rng.choice(choices)
        tokens = [t for t in tokens if t != action or t.kind != "name"]
        state = state.apply(action)
        if isinstance(state, Tree):
            return state
    raise AssertionError("the tree did not finish within its budget")


def test_random_walks_finish_and_compile():
    rng = random.Random(0)
    failures = []
    for _ in range(4000):
        head, place = rng.choice(list(PLACES.items()))
        module = to_ast(random_tree(rng, place, rng.randrange(3, 50)))
        if head:
            outer = ast.parse(f"{head} pass")
            outer.body[0].body = module.body
            module = outer
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(ast.unparse(module), "<random>", "exec")
        except (SyntaxError, ValueError) as error:
            failures.append(str(error))
    assert len(failures) <= 40, failures


def test_the_grammar_imports_no_torch():
    code = "import sys, contextor.grammar.masks, contextor.grammar.to_ast; print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert b"torch" not in result.stdout
