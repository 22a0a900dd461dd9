"""Run the engine on one thread of its own, so that the event loop is never held up."""

from __future__ import annotations

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

from contextor.candidate import Suggestion
from contextor.context.request import read
from contextor.errors import ContextorError
from contextor.grammar.permissions import Version

if TYPE_CHECKING:
    from contextor.pipeline import Pipeline

_REMEMBERED = 16
_log = logging.getLogger(__name__)


class Question(NamedTuple):
    text: str
    line: int
    limit: int
    target: Version | None
    sources: frozenset[str]


class Suggester:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "engine")
        self._loaded: tuple[str, str] | None = None
        self._pipeline: Future[Pipeline | None] = Future()
        self._answers: OrderedDict[Question, list[Suggestion]] = OrderedDict()

    def load(
        self, model: str, device: str, warn: Callable[[str], None], fail: Callable[[str], None]
    ) -> None:
        """Starts loading, unless that model is there. The callbacks run on the engine's thread."""
        if self._loaded != (model, device):
            self._loaded, self._answers = (model, device), OrderedDict()
            self._pipeline = self._thread.submit(_load, model, device, warn, fail)

    def remembered(self, question: Question) -> list[Suggestion] | None:
        return self._answers.get(question)

    async def answer(self, question: Question) -> list[Suggestion]:
        """Waits for a model that is loading. A cancelled question that hasn't begun never runs."""
        answers = self._answers
        if question not in answers:
            work = self._thread.submit(_answer, self._pipeline, question)
            answers[question] = await asyncio.wrap_future(work)
            if len(answers) > _REMEMBERED:
                answers.popitem(last=False)
        return answers[question]


def _load(
    model: str, device: str, warn: Callable[[str], None], fail: Callable[[str], None]
) -> Pipeline | None:
    try:
        from contextor.pipeline import load_pipeline  # Imports torch, which takes seconds.

        return load_pipeline(model, device, warn)
    except ContextorError as error:
        fail(str(error))
    except Exception as error:
        _log.exception("loading failed")
        fail(f"the model could not be loaded: {error}")
    return None


def _answer(loading: Future[Pipeline | None], question: Question) -> list[Suggestion]:
    pipeline, request = loading.result(), read(question.text, question.line)
    if not pipeline or not request:
        return []
    return pipeline.suggest(request, question.limit, question.target, question.sources)
