"""The token grammar, driven as decoding drives it: compute a mask, then consume a token."""

import ast
import random
import textwrap
import warnings
from functools import cache

import numpy as np
import pytest
from llguidance import LLMatcher, LLTokenizer
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from contextor.models.causal.grammar import expression, statements
from grammar_coverage import library_files, statements_in

VALID = [
    "x = 1; y = 2",
    "a, *b = c = d, *e",
    "(a, [b.c, *d]), e[0] = f",
    "x: int = 1",
    "x[1:2, ::3, ...] //= 2",
    "del a, (b.c, d[0])",
    "größe = 名前 + 0xFF_FF + 1_000.5e-3j + .5 + 1. + 0b1 + 0o7",
    "print(a, *b, c=1, *d, **e, f=2)",
    "print(x for x in y if x async for z in x)",
    "match = type(case)",
    "notable = iffy if order is not None else -island ** 2 not in format",
    "if(x):\n    return(y)\nelif not(z): pass\nelse:\n    raise E from None",
    "while (n := next(it)) > 0:\n    continue\nelse:\n    break",
    "from .. import a as b\nfrom .c.d import (\n    e,\n    f,\n)\nimport g.h as i, j",
    "key = lambda a, /, b=1, *c, d, **e: (yield)",
    "@a.b(1)\n@c\nasync def f(a, /, b: int = 1, *, c, **d) -> None:\n    await g()",
    "class A[T: int = int, *Ts, **P](B, metaclass=C): ...",
    "type Pair[T] = tuple[T, T]",
    "with (\n    a as b,\n    c as d,\n):\n    yield from e",
    "async with a as (b, c), d:\n    async for e in f: pass",
    "try:\n    a\nexcept* (B, C) as d:\n    e\nfinally:\n    f",
    "try:\n    a\n# why\nexcept B:\n    c\nexcept:\n    d\nelse:\n    e",
    "match a, b:\n    case [1, *_] | {'k': C(d, e=-1 + 2j), **f} as g if g:\n        pass",
    "x = {  # why\n    'a': [1,\n          2],\n\n    # why\n    **b,\n}",
    "x = (a\n     if b and\n     c else d\n     .e())",
    "x = a + \\\n    b",
    "# why\n\nif a:  # why\n\n    # why\n    b\n    \n        # why\n\nc  # why",
    "x = '''a ' '' b''' \"\" '\\N{DASH}\\x00\\d' r'\\x' u'é'; y = b'a' Rb'\\u'",
    'x = f\'{a!r:>{b}} {{c}} {d = } "{e[\'f\']}"\' f\'\' rf\'\\x{g}\\{{\' f""""{h}" """',
]

INVALID = [
    "",
    "# only a comment",
    "class = 1",
    "x.if",
    "None = 1",
    "f() = 1",
    "a + b = 1",
    "a, b += 1",
    "*a = b",
    "*a, *b = c",
    "del f()",
    "for 1 in x: pass",
    "with a as f(): pass",
    "x := 1",
    "f(a=1, b)",
    "f(**a, *b)",
    "f(a.b=1)",
    "f(a, b for b in c)",
    "def f(a=1, b): pass",
    "def f(*): pass",
    "def f(**a, b): pass",
    "lambda a=1, b: 0",
    "try:\n    a",
    "try:\n    a\nelse:\n    b",
    "try:\n    a\nexcept:\n    b\nexcept C:\n    d",
    "try:\n    a\nexcept B:\n    c\nexcept* D:\n    e",
    "else:\n    a",
    "if a:",
    "if a:\nb",
    "if a:\n  b",
    "if a:\n        b",
    "a\n    b",
    "if a:\n    b\nc\n    d",
    "if a:\n    b\n    else:\n        c",
    "try:\n    if a:\n        b\n    except:\n        c",
    "@a\nb = 1",
    "a b",
    "a ifb else c",
    "a if b elsec",
    "for a inb: pass",
    "importos as b",
    "from a import b,",
    "a == not b",
    "a +\nb",
    "(a]",
    "{a: b, c}",
    "a[]",
    "012",
    "1__0",
    "'a",
    "'a\nb'",
    "'C:\\Users'",
    "b'é'",
    "b'a' 'b'",
    "'''a''''",
    "f'{}'",
    "f'{a b}'",
    "f'}'",
    "f'{a!x}'",
    "a ≤ b",
    "a =" + " " * 5 + "b",
    "a" + " " * 200,
    "a\n" + " " * 200,
    "a" + "\n" * 5 + "b",
    "(" + "\n" * 5 + ")",
]


@cache
def library_sample():
    rng = random.Random(0)
    nodes = list(statements_in(rng.sample(library_files(), 12)))
    return [ast.unparse(node) for node in rng.sample(nodes, min(400, len(nodes)))]


@cache
def tokenizer():
    """Trained without splitting at words, so that many of its tokens span several lexemes."""
    pieces = Tokenizer(models.BPE())
    pieces.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    pieces.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=1500,
        special_tokens=["<|endoftext|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    pieces.train_from_iterator([text[:300] for text in library_sample()] + VALID * 3, trainer)
    return LLTokenizer(pieces.to_str(), eos_token=0)


@cache
def compiled(grammar):
    matcher = LLMatcher(tokenizer(), grammar, log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    return matcher


def allowed(matcher):
    return np.unpackbits(np.frombuffer(matcher.compute_bitmask(), np.uint8), bitorder="little")


def can_write(grammar, text):
    """Whether the masks allow each token of the text, and then the end."""
    matcher = compiled(grammar).deep_copy()
    for token in [*tokenizer().tokenize_str(text), tokenizer().eos_token]:
        if not allowed(matcher)[token]:
            return False
        assert matcher.consume_token(token), matcher.get_error()
    return True


def indented(code, level):
    return "\n" + textwrap.indent(code, "    " * level)


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize("code", VALID)
def test_valid_code_can_be_written(code, level):
    for ending in ("", "\n", "\n\n"):
        assert can_write(statements(".", level), "." + indented(code, level) + ending)


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("code", INVALID)
def test_invalid_code_is_refused(code, level):
    assert not can_write(statements("", level), indented(code, level))


@pytest.mark.parametrize("level", [0, 1, 3])
def test_the_standard_library_can_be_written(level):
    sample = [code for code in library_sample() if len(code) < 600][level::6]
    refused = [c for c in sample if not can_write(statements("", level), indented(c, level))]
    assert refused == []


def test_blocks_nest_nine_deep():
    code = "a"
    for _ in range(9):
        code = "if a:" + indented(code, 1) + "\nelse: b"
    assert can_write(statements("", 5), indented(code, 5))


def test_tokens_in_these_tests_span_lexemes():
    texts = [tokenizer().decode_str([token]) for token in range(tokenizer().vocab_size)]
    assert any("):\n " in text for text in texts)


@pytest.mark.parametrize("line", ["def f(:", "    else: ?", "       x", "# why", "\n\n)é"])
def test_a_block_can_be_left_after_a_whole_statement(line):
    grammar = statements("", 2)
    assert can_write(grammar, indented("a", 2) + "\n" + line)
    assert can_write(grammar, indented("if a:\n    b", 2) + "\n" + line)
    assert not can_write(grammar, "\n" + line)
    for unfinished in ("if a:", "try:\n    a", "@a", "f("):
        assert not can_write(grammar, indented(unfinished, 2) + "\n" + line)


def test_a_bracket_cannot_close_on_a_line_that_seems_to_leave_the_block():
    assert not can_write(statements("", 1), "\n    f(\n)")


@pytest.mark.parametrize(
    "healed", ["", " list", '"""', "'", "\\", "/", ".*", "é😀", " ", "\t", "a\n", "%if", "a_x"]
)
def test_any_text_can_be_healed(healed):
    assert can_write(statements(healed, 1), healed + "\n    a = 1")
    assert not can_write(statements(healed, 1), healed + "s\n    a = 1")
    assert can_write(expression(healed), healed + " a")
    assert not can_write(expression(healed), healed + "a")


def test_forced_text_may_be_spelled_with_any_tokens():
    matcher = compiled(statements("self", 1)).deep_copy()
    for character in "self\n    ":
        [token] = tokenizer().tokenize_str(character)
        assert allowed(matcher)[token]
        matcher.consume_token(token)


@pytest.mark.parametrize("code", ["a", "a, *b", "await a", "yield", "[\n    a,\n]", "lambda: 0"])
@pytest.mark.parametrize("ending", ["", "  # why", "\n", "  # why\n  any ( thing\n?"])
def test_an_expression_ends_with_its_line(code, ending):
    assert can_write(expression(" ="), " = " + code + ending)


@pytest.mark.parametrize("code", ["", "\na", " a", "pass", "a = b", "a; b", "a +\nb", "*a", "# a"])
def test_only_an_expression_finishes_a_line(code):
    assert not can_write(expression(" ="), " = " + code)


def test_a_negative_level_is_an_error():
    with pytest.raises(ValueError, match="negative"):
        statements("", -1)


def random_walk(grammar, rng, weights):
    """The longest text on a random path through the masks at which the end was allowed."""
    matcher = compiled(grammar).deep_copy()
    tokens, finished = [], None
    for _ in range(40):
        mask = allowed(matcher)[: len(weights)]
        assert not matcher.is_error(), matcher.get_error()
        if mask[tokenizer().eos_token]:
            finished = tokenizer().decode_str(tokens)
        chances = mask * weights
        tokens.append(int(rng.choice(len(weights), p=chances / chances.sum())))
        assert matcher.consume_token(tokens[-1])
    return finished


def walk_weights():
    # Left to chance, a walk would spend its whole length inside one name or comment.
    texts = [tokenizer().decode_str([token]) for token in range(tokenizer().vocab_size)]
    common = set(tokenizer().tokenize_str("\n".join(VALID)))
    weights = np.array([0.01 if "#" in text or text.isalnum() else 1.0 for text in texts])
    weights[list(common)] *= 20
    weights[tokenizer().eos_token] = 0
    return weights


def parses(code):
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except SyntaxError:
        return False
    return True


@pytest.mark.parametrize(
    ("grammar", "prefix"), [(statements("", 0), ""), (expression(""), "x =")], ids=["block", "line"]
)
def test_random_walks_parse(grammar, prefix):
    rng, weights = np.random.default_rng(0), walk_weights()
    texts = [text for _ in range(150) if (text := random_walk(grammar, rng, weights))]
    if prefix:
        # What follows the expression's last line is free text.
        lines = [(prefix + text).split("\n") for text in texts]
        broken = [p for p in lines if not any(parses("\n".join(p[: n + 1])) for n in range(len(p)))]
    else:
        broken = [text for text in texts if not parses(text)]
    assert len(texts) > 50
    # The grammar also has the syntax of newer versions, and does not check character names.
    assert len(broken) <= len(texts) * 0.05, broken
