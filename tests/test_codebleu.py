"""CodeBLEU's four parts. The figures in CASES and CORPUS come from codebleu 0.7.0."""

import pytest

from contextor.evaluation.codebleu import codebleu, codebleu_counts

# A reference, an answer, and their n-grams, weighted n-grams, syntax and data flow.
CASES = [
    (
        "total = sum(x * x for x in values if x is None)",
        "result = sum(v * v for v in items)",
        (2.174, 2.366, 22.222, 62.5),
    ),
    (
        "print(len(names))",
        "print(len(words))",
        (0.0, 0.0, 100.0, 0.0),
    ),
    (
        "low, high = high, low + step",
        "low, high = 0, high",
        (17.825, 16.348, 16.667, 60.0),
    ),
    (
        "box.size = width + height",
        "box.size = width",
        (28.872, 26.591, 20.0, 50.0),
    ),
    (
        "def grow(n, by=1):\n    n += by\n    return n",
        "def grow(n, by):\n    return n + by",
        (9.055, 9.379, 0.0, 40.0),
    ),
    (
        "if a:\n    b = 1\nelif c:\n    b = 2\nelse:\n    d = b\nprint(b, d)",
        "if a:\n    b = 1\nprint(b, a)",
        (17.789, 24.601, 56.25, 25.0),
    ),
    (
        "for row in rows:\n    print(last)\n    last = row",
        "for row in rows:\n    last = row",
        (51.545, 50.87, 25.0, 50.0),
    ),
    (
        "while node:\n    node = parent\n    seen = node",
        "while node:\n    seen = node",
        (18.351, 18.092, 57.143, 40.0),
    ),
    (
        "def f(x):\n    'Doubles.'\n    return 2 * x  # twice",
        "def f(x):\n    return 2 * x",
        (36.651, 37.42, 100.0, 100.0),
    ),
    (
        "count = len(items) + 1",
        "count = len(items",
        (12.336, 11.362, 0.0, 0.0),
    ),
    (
        "count = len(items) + 1",
        "",
        (0.0, 0.0, 0.0, 0.0),
    ),
]
CORPUS = (19.552, 21.579, 37.349, 41.176)


def score(reference, answer):
    return codebleu(codebleu_counts(reference, answer))


@pytest.mark.parametrize(("reference", "answer", "parts"), CASES)
def test_a_row_scores_as_in_the_package(reference, answer, parts):
    assert score(reference, answer)[1:] == pytest.approx(parts, abs=1e-3)


def test_summed_counts_score_as_the_corpus_does_in_the_package():
    counts = [codebleu_counts(reference, answer) for reference, answer, _ in CASES]
    scores = codebleu([sum(column) for column in zip(*counts, strict=True)])
    assert scores == pytest.approx((sum(CORPUS) / 4, *CORPUS), abs=1e-3)


def test_an_empty_answer_earns_nothing():
    assert score("count = len(items) + 1", "").total == 0


def test_renaming_changes_neither_syntax_nor_data_flow():
    scores = score("for a in f(b, c):\n    d = a + b", "for z in y(x, w):\n    v = z + x")
    assert (scores.syntax, scores.dataflow) == (100, 100)


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("if a:\n    b = a\nelse:\n    b = 0", "if a:\n\tb = a\nelse:\n\tb = 0"),
        ("label = 'e' + name + name", "label = 'é' + name + name"),
        ("b = a", "'Copies é.'\nb = a  # é"),
    ],
)
def test_tabs_accents_and_prose_change_neither_syntax_nor_data_flow(reference, answer):
    scores = score(reference, answer)
    assert (scores.syntax, scores.dataflow) == (100, 100)


def test_a_string_that_starts_an_expression_is_no_docstring():
    assert score("' '.join(words)", "space.join(words)").syntax < 100
    assert score("' '.join(words)", "x = ' '.join(words)").syntax > 50


@pytest.mark.parametrize("code", ["box.label = 'on'", "for _ in ():\n    b = a\nelse:\n    pass"])
def test_data_flow_is_found_where_the_package_loses_it(code):
    assert score(code, code).dataflow == 100


@pytest.mark.parametrize(
    "answer",
    ["def (:", "for in", "'\ud800", "\0", "x = " + "[" * 600 + "]" * 600],
    ids=["broken", "keywords", "surrogate", "null", "deep"],
)
def test_any_answer_gets_a_score(answer):
    assert all(0 <= part <= 100 for part in score("x = [y]", answer))
