"""All that `contextor eval` says of a generator's answers."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from contextor.evaluation.answers import Answer
from contextor.evaluation.bleu import bleu, bleu_counts, bleu_tokens
from contextor.evaluation.bootstrap import Bootstrap, Counts, total
from contextor.evaluation.codebleu import codebleu, codebleu_counts
from contextor.evaluation.rows import Row
from contextor.evaluation.scoring import score
from contextor.evaluation.word_overlap import overlap_counts, word_overlap


class Length(NamedTuple):
    of: Callable[[Answer], int]
    starts: tuple[int, ...]  # Of its bands.
    title: str


LENGTHS = {
    "by_comment_length": Length(
        lambda answer: len(answer.comment.split()), (0, 7, 10, 13, 17), "Words in the comment"
    ),
    "by_code_length": Length(
        lambda answer: len(bleu_tokens(answer.reference)), (0, 9, 13, 18, 26), "Tokens in the code"
    ),
}


def report(answers: Sequence[Answer], rows: Sequence[Row]) -> dict[str, Any]:
    """Every figure is from 0 to 100."""
    pairs, bootstrap = [(a.reference, a.code) for a in answers], Bootstrap(rows)
    of_bleu, of_codebleu, of_words = (
        [count(*pair) for pair in pairs] for count in (bleu_counts, codebleu_counts, overlap_counts)
    )
    figures = {
        **score(answers)._asdict(),
        "bleu_interval": bootstrap.estimate(bleu, of_bleu)[1:],
        "codebleu": codebleu(total(of_codebleu))._asdict(),
        "codebleu_interval": bootstrap.estimate(lambda c: codebleu(c).total, of_codebleu)[1:],
        "words": word_overlap(total(of_words))._asdict(),
        "left_to_right": _of_a_side([(a.reference, a.left_to_right) for a in answers]),
        "right_to_left": _of_a_side([(a.reference, a.right_to_left) for a in answers]),
        **{name: _by_length(answers, each, of_bleu, of_codebleu) for name, each in LENGTHS.items()},
    }
    return {name: _rounded(value) for name, value in figures.items()}


def _of_a_side(pairs: Sequence[tuple[str, str]]) -> dict[str, float] | None:
    if not any(code for _, code in pairs):
        return None
    return _both(*([count(*pair) for pair in pairs] for count in (bleu_counts, codebleu_counts)))


def _both(of_bleu: Counts, of_codebleu: Counts) -> dict[str, float]:
    return {"bleu": bleu(total(of_bleu)), "codebleu": codebleu(total(of_codebleu)).total}


def _by_length(
    answers: Sequence[Answer], length: Length, of_bleu: Counts, of_codebleu: Counts
) -> list[dict[str, Any]]:
    lengths, bands = list(map(length.of, answers)), dict[int, list[int]]()
    for row in sorted(range(len(answers)), key=lengths.__getitem__):
        bands.setdefault(bisect_right(length.starts, lengths[row]), []).append(row)
    return [
        {"from": lengths[band[0]], "to": lengths[band[-1]], "rows": len(band)}
        | _both([of_bleu[row] for row in band], [of_codebleu[row] for row in band])
        for band in bands.values()
    ]


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_rounded, value))
    return round(value, 2) if isinstance(value, float) else value
