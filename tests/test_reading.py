"""What `read` makes of a file, and what the model is given of it."""

import random
import textwrap

import pytest

from contextor.context.request import LONGEST_COMMENT, LONGEST_FILE, read
from contextor.context.words import split_words
from contextor.errors import ContextorError
from contextor.grammar.permissions import Allow
from contextor.grammar.tokens import Token
from contextor.seq2tree.source import TAGS, build_source


def request_in(fixture):
    """`$0` marks the line of the comment."""
    text = textwrap.dedent(fixture).lstrip("\n")
    return read(text.replace("$0", ""), text.partition("$0")[0].count("\n"))


def types_in(fixture):
    return {symbol.name: symbol.type for symbol in request_in(fixture).scope.symbols}


@pytest.mark.parametrize(
    ("definition", "expected", "members"),
    [
        ("v = [1, 2]", "numbers", []),
        ("v = [{'age': 1, 'name': 'a'}]", "records", ["age", "name"]),
        ("v: list[str] = []", "strings", []),
        ("v: dict[str, int] | None = None", "counts", []),
        ("v = pd.DataFrame({'city': ['a']})", "dataframe", ["city"]),
        ("v = 'a b'.split()", "strings", []),
        ("v = Path('a') / 'b'", "path", []),
        ("with open('a') as v: pass", "handle", []),
        ("rows = [{'id': 1, 'b': ''}]\nfor v in rows: pass", "dict", ["id", "b"]),
        ("class P:\n  x: int\n  def go(self): self.y = 1\nv = [P()]", "objects", ["y", "x", "go"]),
        ("def v(a, *b, c: int = 1): pass", "function", ["a", "b", "c"]),
        ("v = mystery()", "unknown", []),
        ("v = [1, 'a']", "list", []),
        ("v = [{'a': 1}, {'b': 'x'}]", "records", ["a", "b"]),
        ("v = date.today() - date(2020, 1, 1)", "timedelta", []),
        ("v = 2 * np.zeros(3)", "array", []),
        ("_, v = 1, 'a'", "str", []),
        ("v = {'db': {'host': 'a'}}['db']", "dict", ["host"]),
        ("rows = [{'id': 1}]\nv = [r for r in rows if r]", "records", ["id"]),
        ("rows = [{'id': ''}]\nfor i, v in enumerate(rows): pass", "dict", ["id"]),
        ("v = pd.DataFrame(rows, columns=['a', 'b']).dropna()", "dataframe", ["a", "b"]),
        ("class T(TypedDict):\n  id: int\ndef f() -> list[T]: ...\nv = f()", "records", ["id"]),
        ("P = namedtuple('P', 'x, y')\nv = P(1, 2)", "object", ["x", "y"]),
        ("class A:\n  x: int\nclass B(A):\n  y: int\nv = B()", "object", ["x", "y"]),
        ("v = []\nv.append({'id': 'a'})", "records", ["id"]),
        ("v = load()\nprint(v['host'], v.get('port'))", "dict", ["host", "port"]),
        ("v = load()\nprint([r['id'] for r in v], r['other'])", "records", ["id"]),
        ("v = load()\nmax(v, key=lambda p: p.price)", "objects", ["price"]),
        ("v = load()\nv.groupby('city')\nv[['a', 'b']]", "dataframe", ["city", "a", "b"]),
        ("v = load()\nv.strip()", "str", []),
    ],
)
def test_types_and_members(definition, expected, members):
    symbol = request_in(f"{definition}\n# use v$0\n").scope.symbols[0]
    assert (symbol.name, symbol.type) == ("v", expected)
    assert [member.name for member in symbol.members] == members


def test_a_method_sees_its_parameters_its_instance_and_the_whole_module():
    assert types_in("""
        class Cart:
            limit = 3
            def __init__(self, owner: str):
                self.owner = owner
                hidden = 1
            def add(self, item):
                price = 2.5
                # add it$0
                later = 1
        RATE = 2
    """) == {
        **{"self": "unknown", "self.owner": "str", "self.limit": "int", "self.add": "function"},
        **{"item": "unknown", "price": "float", "RATE": "int", "Cart": "class"},
    }


def test_module_level_code_does_not_see_what_comes_later():
    assert types_in("a = 1\n# use it$0\nb = 2\n") == {"a": "int"}


@pytest.mark.parametrize(
    "broken", ["x = foo(1,", "if x", "x = 'open", "def g(:\n    pass", "def g():", "try:\n    pass"]
)
@pytest.mark.parametrize("is_above", [True, False])
def test_a_broken_line_elsewhere_changes_nothing(broken, is_above):
    function = "def f(names: list[str]):\n    for name in names:\n        # use it$0\n"
    request = request_in(f"{broken}\n\n{function}" if is_above else f"{function}\n{broken}\n")
    assert Allow.RETURN | Allow.BREAK in request.place.allow
    assert [symbol.name for symbol in request.scope.symbols][:2] == ["name", "names"]


def test_comment_lines_in_a_row_are_one_request():
    comment = request_in("# x = old(1)\n# TODO: sort the users$0\n# by age\n").comment
    assert (comment.text, comment.last_line) == ("sort the users by age", 2)


@pytest.mark.parametrize(
    "lines",
    [
        ["sort xs", "(descending)"],
        ["keep the rows where", "status == 'ok'"],
        ["open p with encoding=utf-8"],
        ["region with the highest sales"],
    ],
)
def test_words_that_look_like_code_or_a_directive_are_still_a_request(lines):
    text = "x = 1\n\n" + "".join(f"# {line}\n" for line in lines)
    assert read(text, 2).comment.text == " ".join(lines)


@pytest.mark.parametrize(
    "fixture",
    [
        "#!/usr/bin/env python$0",
        "# -*- coding: utf-8 -*-$0",
        "# type: ignore$0",
        "# noqa: E501$0",
        "# fmt: off$0",
        "# %% load$0",
        "#$0",
        "# -------$0",
        "x = 1  # add one$0",
        's = """\n# add one$0\n"""',
        's = """\n# add one$0\n',
        "xs = [\n    # add one$0\n    1,\n]",
        "xs = [\n    # add one$0\n",
        "@cache\n# add one$0\ndef f(): pass",
        'def f():\n    # add one$0\n    """Docs."""',
        '# add one$0\n"""Docs."""',
        "# add one$0\nfrom __future__ import annotations",
        "match x:\n    # add one$0\n    case 1: pass",
    ],
)
def test_no_request(fixture):
    assert request_in(fixture) is None


@pytest.mark.parametrize(
    "text",
    ["# " + "a" * (LONGEST_COMMENT + 1), "# add one\n" + "x = 1\n" * (LONGEST_FILE // 6)],
    ids=["comment", "file"],
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(ContextorError, match="longer than the limit"):
        read(text, 0)


@pytest.mark.parametrize(
    ("comment", "kind", "text"),
    [
        ("split on ', '", "string", ", "),
        ("the user's \"it's {x} $1\"", "string", "it's {x} $1"),
        (r"split on '\n'", "string", "\n"),
        (r"match '\bx\d+'", "string", r"\bx\d+"),
        (r"open 'C:\new\table'", "string", r"C:\new\table"),
        ("print \u201chéllo 🙂\u201d", "string", "héllo 🙂"),
        ("read data/sales.csv", "string", "data/sales.csv"),
        ("more than 1,000", "number", "1000"),
        ("sort `self.rows`", "name", "self.rows"),
        ("sum of [1,2]", "code", "[1, 2]"),
    ],
)
def test_literals_are_one_word(comment, kind, text):
    assert split_words(comment)[-1] == (kind, text)


@pytest.mark.parametrize(
    ("word", "name"),
    [
        ("log", "log_path"),
        ("status codes", "statusCodes"),
        ("parcel", "parcels"),
        ("parcles", "parcels"),
        ("age", "age"),
    ],
)
def test_loose_mentions_copy_the_real_name(word, name):
    file = "log_path = ''\nstatusCodes = []\nparcels = [{'age': 1}]\n# use it$0\n"
    item = build_source(f"show the {word}", request_in(file).scope).comment[-1]
    assert Token("name", name) in item.copies
    assert any(tag.startswith("var_") for tag in item.tags)


def test_a_negated_key_is_read_as_two_words():
    scope = request_in("bills = [{'paid': True, 'form': 1}]\n# use it$0\n").scope
    words = [item.text for item in build_source("inform of unpaid bills", scope).comment]
    assert words == ["inform", "of", "not", "paid", "bills"]


def test_the_model_never_reads_a_quoted_string():
    scope = request_in("# use it$0\n").scope
    first, second = (build_source(f"print '{s}'", scope).comment[-1] for s in ("a b", "rm it"))
    assert (first.text, first.tags) == (second.text, second.tags)
    assert second.copies == (Token("string", "rm it"),)


def test_a_large_scope_is_pruned_to_what_is_mentioned_and_near():
    lines = ["parcels = []", *(f"other_{number} = 1" for number in range(300)), "# use it$0"]
    source = build_source("count the parcel", request_in("\n".join(lines)).scope)
    names = [item.copies[0].text for item in source.scope]
    assert names[:2] == ["parcels", "other_299"]
    assert len(names) <= 6


def test_any_comment_makes_a_source():
    rng = random.Random(0)
    scope = request_in("class A:\n  def go(self, n): ...\na = A()\nd = {'k': 1}\n# it$0").scope
    parts = [*"`'\"\\[]{}(),.-_ é🙂\0", "a", "go", "k", "d", "07", "1e", "rb", "\\x", "\\u1", "if"]
    for _ in range(3000):
        source = build_source("".join(rng.choices(parts, k=rng.randrange(12))), scope)
        assert {tag for item in source.comment + source.scope for tag in item.tags} <= set(TAGS)
