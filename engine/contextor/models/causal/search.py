"""Beam search in which a grammar has to accept every token. With one beam it is greedy.

Code repeats itself, so what followed a beam's last tokens before is read ahead in the same pass.
That changes no choice.
"""

import math
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from llguidance import LLMatcher

from contextor.models.causal.reader import Branch, Floats, Reader
from contextor.models.causal.vocabulary import Vocabulary

_MATCHED = 2
_TRIED_SINGLY = 8  # Asking the grammar about so many tokens costs less than its whole mask.


class Verdict(NamedTuple):
    """On one more token."""

    cost: float = 0  # In log-probability. Infinity forbids the token.
    whole: str | None = None  # The text before it, where that could stand as the answer.
    stops: bool = False  # And is the answer.


class Plan(NamedTuple):
    most_tokens: int
    width: int = 1
    margin: float = math.inf  # How far a beam may fall behind the best.
    deadline: float = math.inf
    opening: Sequence[int] = ()  # Tokens to begin with, if the grammar allows them.
    steer: Callable[[str, str], Verdict] = lambda *_: Verdict()  # From the text without and with.
    essence: Callable[[str], Hashable] | None = None  # Of beams with the same one, the best stays.


class Draft(NamedTuple):
    text: str
    is_cut_off: bool = False  # It is then only what was last whole.
    tokens: tuple[int, ...] = ()
    scores: tuple[float, ...] = ()  # Each token's log-probability, the end's included.


class _Beam(NamedTuple):
    score: float
    tokens: tuple[int, ...]
    scores: tuple[float, ...]
    output: bytes
    whole: str
    matcher: LLMatcher | None  # None once it has ended, when `whole` is its answer.


def search(
    reader: Reader, vocabulary: Vocabulary, prompt: Sequence[int], rules: str, plan: Plan
) -> list[Draft]:
    """The likeliest first. There is always one."""
    return _Search(reader, vocabulary, prompt, plan).run(vocabulary.matcher(rules))


class _Search:
    def __init__(
        self, reader: Reader, vocabulary: Vocabulary, prompt: Sequence[int], plan: Plan
    ) -> None:
        self._reader, self._vocabulary, self._prompt, self._plan = reader, vocabulary, prompt, plan
        self._ahead: dict[tuple[int, ...], Floats] = {}
        self._best_of: dict[Hashable, tuple[float, tuple[int, ...]]] = {}
        reader.begin(prompt[:-1])

    def run(self, matcher: LLMatcher) -> list[Draft]:
        plan, opening = self._plan, tuple(self._plan.opening)
        opening *= matcher.validate_tokens(list(opening)) == len(opening)
        matcher.consume_tokens(list(opening))
        output = b"".join(map(self._vocabulary.bytes_of, opening))
        beams, ended = [_Beam(0, opening, (0,) * len(opening), output, "", matcher)], list[_Beam]()
        best = beams[0]
        while beams and len(best.tokens) < plan.most_tokens and time.monotonic() <= plan.deadline:
            floor = ended[0].score - plan.margin if ended else -math.inf
            floor = max(floor, ended[plan.width - 1].score) if ended[plan.width - 1 :] else floor
            longer = self._step(beams, floor)
            ended = sorted([*ended, *(b for b in longer if not b.matcher)], key=lambda b: -b.score)
            beams = [beam for beam in longer if beam.matcher]
            best = beams[0] if beams else best
        drafts = [Draft(beam.whole, False, beam.tokens, beam.scores) for beam in ended]
        return drafts or [Draft(best.whole, is_cut_off=True)]

    def _step(self, beams: Sequence[_Beam], floor: float) -> list[_Beam]:
        plan, kept = self._plan, list[_Beam]()

        def least() -> float:
            last = kept[-1].score if len(kept) == plan.width else floor
            return max(last, kept[0].score - plan.margin if kept else floor, floor)

        beams = [beam for beam in beams if beam.score > floor]
        for beam, row in zip(beams, self._rows(beams), strict=True):
            for token in self._legal(beam, row, lambda: least() - beam.score):  # noqa: B023
                longer = self._with(beam, token, float(row[token]))
                if longer.score > least() and self._is_new(longer):
                    kept = sorted([*kept, longer], key=lambda each: -each.score)[: plan.width]
        kept = [beam for beam in kept if beam.score >= kept[0].score - plan.margin]
        return list(filter(None, map(_advanced, kept)))

    def _legal(self, beam: _Beam, row: Floats, least: Callable[[], float]) -> Iterator[int]:
        """The likeliest first."""
        assert beam.matcher
        row, refused = row.copy(), 0
        while row[token := int(row.argmax())] > least():
            row[token] = -np.inf
            if token in self._vocabulary.ends:
                is_legal = beam.matcher.is_accepting()
            else:
                is_legal = beam.matcher.validate_tokens([token]) == 1
            if is_legal:
                yield token
            elif (refused := refused + 1) == _TRIED_SINGLY:
                row[~self._vocabulary.allowed(beam.matcher)] = -np.inf

    def _with(self, beam: _Beam, token: int, score: float) -> _Beam:
        text, tokens = beam.output.decode(errors="ignore"), (*beam.tokens, token)
        longer = beam._replace(
            score=beam.score + score, tokens=tokens, scores=(*beam.scores, score)
        )
        if token in self._vocabulary.ends:
            return longer._replace(whole=text, matcher=None)
        output = beam.output + self._vocabulary.bytes_of(token)
        cost, whole, stops = self._plan.steer(text, output.decode(errors="ignore"))
        return longer._replace(
            score=longer.score - cost,
            output=output,
            whole=beam.whole if whole is None else whole,
            matcher=None if stops else beam.matcher,
        )

    def _is_new(self, beam: _Beam) -> bool:
        if not self._plan.essence:
            return True
        key = self._plan.essence(beam.output.decode(errors="ignore")), beam.matcher is None
        score, tokens = self._best_of.get(key, (-math.inf, ()))
        if beam.score <= score and beam.tokens[: len(tokens)] != tokens:
            return False
        self._best_of[key] = beam.score, beam.tokens
        return True

    def _rows(self, beams: Sequence[_Beam]) -> list[Floats]:
        rows = {b.tokens: self._ahead[b.tokens] for b in beams if b.tokens in self._ahead}
        if unread := [beam.tokens for beam in beams if beam.tokens not in rows]:
            count = self._reader.network.read_ahead // len(beams)
            paths = [(*own, *_guess([*self._prompt, *own], count)) for own in unread]
            branches = [
                Branch([self._prompt[-1], *path], len(path) - len(own) + 1)
                for own, path in zip(unread, paths, strict=True)
            ]
            length = len(unread[0])
            self._ahead = {tokens: row for tokens, row in self._ahead.items() if tokens[length:]}
            for path, read in zip(paths, self._reader.log_probabilities(branches), strict=True):
                self._ahead |= {path[: length + number]: row for number, row in enumerate(read)}
        return [rows[b.tokens] if b.tokens in rows else self._ahead[b.tokens] for b in beams]


def _advanced(beam: _Beam) -> _Beam | None:
    """Until now it has shared its parent's matcher."""
    if not beam.matcher:
        return beam
    matcher = beam.matcher.deep_copy()
    return beam._replace(matcher=matcher) if matcher.consume_token(beam.tokens[-1]) else None


def _guess(written: list[int], count: int) -> list[int]:
    end = written[-_MATCHED:]
    for start in range(len(written) - 1, _MATCHED - 1, -1) if count else ():
        if written[start - 1] == end[-1] and written[start - _MATCHED : start] == end:
            return written[start : start + count]
    return []
