"""BLEU, word overlap, bootstrap intervals and the report that holds them."""

import pytest

from contextor.evaluation.answers import Answer
from contextor.evaluation.bleu import bleu_tokens, corpus_bleu
from contextor.evaluation.bootstrap import Bootstrap
from contextor.evaluation.report import report
from contextor.evaluation.rows import Row
from contextor.evaluation.word_overlap import overlap_counts, word_overlap


def test_bleu_follows_conala():
    assert bleu_tokens("myList.sort(key='a_b')") == "my List . sort ( key = ` a_b ` )".split()  # noqa: SIM905
    # Precisions of 4/5, 3/4, 2/3 and 1/2; then 5 tokens given for 10 wanted.
    assert corpus_bleu(["a b c d e"], ["a b c d x"]) == pytest.approx(100 * 0.2**0.25)
    assert corpus_bleu(["a b c d e"] * 2, ["a b c d e", ""]) == pytest.approx(100 / 2.718282)


def test_words_are_split_and_counted_without_punctuation():
    counts = overlap_counts("getUser(user_id, 'a')", "get_user(key)")
    assert word_overlap(counts) == pytest.approx((100 * 2 / 3, 100 * 2 / 5, 100 * 2 / 4))
    assert word_overlap(overlap_counts("x", "")) == (0, 0, 0)


def share(counts):
    return counts[0] / counts[1]


def test_an_interval_is_that_of_a_share_and_repeats_of_a_question_do_not_narrow_it():
    counts = [[n % 2, 1] for n in range(400)]
    value, low, high = Bootstrap([Row("", "", n) for n in range(400)]).estimate(share, counts)
    assert (value, low, high) == pytest.approx((0.5, 0.5 - 0.049, 0.5 + 0.049), abs=0.008)
    repeated = Bootstrap([Row("", "", n % 400) for n in range(1600)]).estimate(share, counts * 4)
    assert repeated == pytest.approx((value, low, high))


def test_a_difference_is_paired():
    worse, better = ([[n % 2 + gain, 1] for n in range(50)] for gain in (0, 0.01))
    bootstrap = Bootstrap([Row("", "", n) for n in range(50)])
    assert bootstrap.estimate(share, better, less=worse) == pytest.approx((0.01, 0.01, 0.01))


def test_a_report_tells_directions_and_lengths_apart():
    short, long = "len(rows)", "sorted(rows, key=lambda row: (row[0], row[1]), reverse=True)"
    answers = [Answer("a b", short, short, short, ""), Answer("a " * 20, long, "x", long, "")]
    figures = report(answers, [Row(*answer[:2]) for answer in answers])
    assert (figures["left_to_right"]["bleu"], figures["right_to_left"]) == (100, None)
    assert figures["bleu_interval"] == [0, 100]
    bands = [(b["from"], b["rows"], b["bleu"]) for b in figures["by_comment_length"]]
    assert bands == [(2, 1, 100), (20, 1, 0)]
    assert [band["to"] for band in figures["by_code_length"]] == [4, 25]
