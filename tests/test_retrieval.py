"""The recipes as a source of candidates, and the evidence that ranks them."""

import ast
import random

import pytest

from contextor.context.request import read
from contextor.ranking.lexicon import learn_lexicon
from contextor.recipes.corpus import parse_recipe
from contextor.retrieval.search import RecipeSearch
from shipped import shipped_engine, shipped_sce
from test_edits import Predicts, pipeline_of


@pytest.fixture(scope="module")
def search():
    return RecipeSearch(shipped_sce())


def request_for(above, comment):
    return read(f"{above}\n# {comment}\n", above.count("\n") + 1)


def proposed(search, above, comment):
    return [ast.unparse(c.module) for c in search.propose(request_for(above, comment), None)]


@pytest.mark.parametrize(
    ("above", "comment", "code"),
    [
        ("pets = [{'age': 1}]", "sort pets by age", "sorted(pets, key=lambda x: x['age'])"),
        ("pets = [Pet(age=1)]", "sort pets by age", "sorted(pets, key=lambda x: x.age)"),
        ("n = 1\nlog_line = 'a'", "split the line on ';'", "log_line.split(';')"),
        ("rolls = [1]", "print the last three rolls", "print(rolls[-3:])"),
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
    pipeline = pipeline_of(recipes=search)
    request = request_for("text = 'a'", r"first group of 'a(\d)' in text or None")
    assert any(":=" in found.code for found in pipeline.suggest(request, 5))
    assert not any(":=" in found.code for found in pipeline.suggest(request, 5, (3, 7)))


def test_recipes_that_share_their_code_each_keep_their_slots(search):
    for above in ("things = [1]", "things = 'a'", "things = pd.read_csv('a')"):
        assert "len(things)" in proposed(search, above, "how long is things")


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
    pipeline = pipeline_of(test=Predicts(worse, better))
    found = pipeline.suggest(request_for("raw_name = input()\nother = input()", comment), 5)
    assert [s.code.partition(" = ")[2] for s in found] == [better, worse]


def test_sources_that_agree_give_one_suggestion_and_can_be_chosen(search):
    pipeline = pipeline_of(test=Predicts("len(rolls)"), recipes=search)
    request = request_for("rolls = [1]", "how many rolls")
    [both] = [s for s in pipeline.suggest(request, 20) if s.code.endswith("= len(rolls)")]
    assert both.scores["generated"] == both.scores["retrieved"] == 1
    assert {s.source for s in pipeline.suggest(request, 20, sources=["recipes"])} == {"recipes"}


def test_near_duplicates_collapse():
    codes = (
        "sum(x.cost for x in parts)",
        "sum([p.cost for p in parts])",
        "made_up = sum(q.cost for q in parts)",
        "sum(x.size for x in parts)",
    )
    found = pipeline_of(test=Predicts(*codes)).suggest(request_for("parts = load()", "total"), 9)
    assert sorted(s.code.count(".cost") for s in found) == [0, 1]


def test_without_reranking_the_sources_order_stands():
    pipeline = pipeline_of(test=Predicts("print(other)", "print(raw_name)"))
    request = request_for("raw_name = input()\nother = input()", "print the name")
    assert pipeline.suggest(request, 1)[0].code == "print(raw_name)"
    assert pipeline.suggest(request, 1, rerank=False)[0].code == "print(other)"


def test_the_length_of_a_plural_of_unknown_type_is_one_number():
    request = read("def f(parcels):\n    # length of parcels\n", 1)
    assert shipped_engine().pipeline.suggest(request, 1)[0].code.endswith("= len(parcels)")
