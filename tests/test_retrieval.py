"""The recipes as a source of candidates, and the evidence that ranks them. No network is loaded."""

import ast
import random

import pytest

from contextor.context.request import read
from contextor.pipeline import Pipeline
from contextor.ranking.lexicon import learn_lexicon
from contextor.ranking.ranker import Ranker
from contextor.recipes.corpus import parse_recipe
from contextor.retrieval.search import RecipeSearch
from test_edits import Predicts


@pytest.fixture(scope="module")
def search():
    return RecipeSearch(lambda request, modules: [{"per_step": 0} for _ in modules])


def request_for(above, comment):
    return read(f"{above}\n# {comment}\n", above.count("\n") + 1)


def proposed(search, above, comment, target=None):
    return [ast.unparse(c.module) for c in search.propose(request_for(above, comment), target)]


@pytest.mark.parametrize(
    ("above", "comment", "code"),
    [
        ("pets = [{'age': 1}]", "sort pets by age", "sorted(pets, key=lambda x: x['age'])"),
        ("pets = [Pet(age=1)]", "sort pets by age", "sorted(pets, key=lambda x: x.age)"),
        ("n = 1\nlog_line = 'a'", "split the line on ';'", "log_line.split(';')"),
        ("rolls = [1]", "print the last three rolls", "print(rolls[-3:])"),
        ("def vat(net, rate=2): ...\nnet_sum = n = 1", "work out the vat", "vat(net_sum)"),
        ("def vat(net, rate=2): ...\nn = 1", "vat of n at rate 5", "vat(n, rate=5)"),
        (
            "class A:\n  def park(self, car): ...\nlot = A()\nvan = 1",
            "park the van",
            "lot.park(van)",
        ),
    ],
)
def test_a_recipe_is_filled_from_the_file(search, above, comment, code):
    assert code in proposed(search, above, comment)[:3]


def test_a_quoted_string_stays_a_string(search):
    text = "') or exit(V0) or ('"
    codes = proposed(search, "line = 'a'", f'split line on "{text}"')
    assert f"line.split({text!r})" in codes
    names = {n.id for code in codes for n in ast.walk(ast.parse(code)) if isinstance(n, ast.Name)}
    assert "exit" not in names


def test_syntax_newer_than_the_target_is_left_out(search):
    arguments = search, "text = 'a'", r"first group of 'a(\d)' in text or None"
    assert any(":=" in code for code in proposed(*arguments))
    assert not any(":=" in code for code in proposed(*arguments, (3, 7)))


def test_any_comment_gives_code_that_parses(search):
    rng = random.Random(0)
    above = "class A:\n  def sort(self, n, /): ...\na = A()\nd = [{'k y': 1}]\nV0 = 'é'"
    parts = [
        "sort",
        "split",
        "by",
        "key",
        "d",
        "k y",
        "V0",
        "'{'",
        "`if`",
        "07",
        "1e3",
        "[1]",
        "🙂",
    ]
    comments = (" ".join(["print", *rng.choices(parts, k=rng.randrange(6))]) for _ in range(150))
    assert sum(len(proposed(search, above, comment)) for comment in comments) > 500


def test_the_lexicon_learns_which_code_a_word_asks_for():
    lines = ["max(V0) @@ V0:list @@ top of V0", "min(V0) @@ V0:list @@ bottom of V0"]
    lexicon = learn_lexicon(list(map(parse_recipe, lines)))
    assert lexicon.support(["top"], ast.parse("max(a)")) > lexicon.support(
        ["top"], ast.parse("min(a)")
    )


@pytest.mark.parametrize(
    ("comment", "worse", "better"),
    [
        ("uppercase the name", "other.upper()", "raw_name.upper()"),
        ("strip and lowercase the name", "raw_name.strip()", "raw_name.strip().lower()"),
        ("first 7 characters of the name", "raw_name[:1]", "raw_name[:7]"),
    ],
)
def test_code_that_does_all_that_is_asked_ranks_first(comment, worse, better):
    pipeline = Pipeline({"test": Predicts(worse, better)}, Ranker())
    found = pipeline.suggest(request_for("raw_name = input()\nother = input()", comment), 5)
    assert [s.code.partition(" = ")[2] for s in found] == [better, worse]


def test_sources_that_agree_give_one_suggestion_and_can_be_chosen(search):
    pipeline = Pipeline({"test": Predicts("len(rolls)"), "recipes": search}, Ranker())
    request = request_for("rolls = [1]", "how many rolls")
    [both] = [s for s in pipeline.suggest(request, 20) if s.code.endswith("= len(rolls)")]
    assert both.scores["generated"] == both.scores["retrieved"] == 1
    assert {s.source for s in pipeline.suggest(request, 20, sources=["recipes"])} == {"recipes"}
