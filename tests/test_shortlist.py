"""Sparing the models' work on candidates that are far behind changes no first suggestion."""

import pytest

from contextor.context.request import read
from contextor.ranking.ranker import QUICK_WEIGHTS, Ranker
from shipped import shipped_engine

COMMENTS = ("sort names", "join names with commas", "longest of names", "reverse names in place")


@pytest.fixture(scope="module")
def rankings():
    pipeline, requests = shipped_engine().pipeline, (f"names = ['a']\n# {c}" for c in COMMENTS)
    return [
        [
            Ranker(QUICK_WEIGHTS).ranked(pipeline.first_round(read(t, 1), None, None, n).entries)
            for n in (5, 0)
        ]
        for t in requests
    ]


def test_the_best_is_the_same_and_about_as_likely(rankings):
    for short, whole in rankings:
        assert len(short) == 5 < len(whole)
        assert short[0][1].finished.code == whole[0][1].finished.code
        assert short[0][0] == pytest.approx(whole[0][0], abs=0.1)


def test_sce_reads_all_but_the_unlikely(rankings):
    unread = [
        p for short, _ in rankings for p, entry in short if "similarity" not in entry.evidence
    ]
    assert unread and max(unread) < 0.02
