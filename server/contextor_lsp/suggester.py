"""Run the engine on one thread of its own, so that the event loop is never held up."""

from __future__ import annotations

import asyncio
import gc
import logging
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from contextor.cancellation import Cancelled, only_while
from contextor.context.empty_function import read_empty_function
from contextor.context.request import read
from contextor.errors import ContextorError
from contextor.grammar.permissions import Version
from contextor.stages import stage
from contextor_lsp.preloading import preload_torch

if TYPE_CHECKING:
    from contextor.candidate import Suggestion
    from contextor.engine import Engine

Result = TypeVar("Result")
_REMEMBERED = 16
_REMEMBERED_CHARACTERS = 4_000_000
_log = logging.getLogger(__name__)


class Models(NamedTuple):
    generator: str
    embeddings: str
    device: str


class Question(NamedTuple):
    text: str
    line: int
    path: Path | None
    first_line: int
    limit: int
    target: Version | None
    sources: frozenset[str]
    rerank: bool
    language_model: str
    context_model: str


class _Answer(NamedTuple):
    suggestions: list[Suggestion]
    version: object  # Of the index and the language model.


class Suggester:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "engine")
        self._loaded: Models | None = None
        self._engine: Future[Engine | None] = Future()
        self._answers: OrderedDict[Question, _Answer] = OrderedDict()

    def load(
        self, models: Models, warn: Callable[[str], None], fail: Callable[[str], None]
    ) -> bool:
        """Whether that starts a new engine. The callbacks run on the engine's thread."""
        if self._loaded == models:
            return False
        if self._loaded:
            self.submit(lambda engine: engine.workspace.set_folders([]))
        self._loaded, self._answers = models, OrderedDict()
        self._engine = self._thread.submit(_load, models, warn, fail)
        return True

    def submit(self, work: Callable[[Engine], Result]) -> asyncio.Future[Result | None]:
        """In order, once the models are loaded. Work that is cancelled in time never runs."""
        loading = self._engine

        def run() -> Result | None:
            engine = loading.result()
            return work(engine) if engine else None

        return asyncio.wrap_future(self._thread.submit(run))

    def remembered(self, question: Question) -> list[Suggestion] | None:
        """Not if it rests on another file, which may have changed."""
        answer = self._answers.get(question)
        return (
            None if not answer or any(s.origin for s in answer.suggestions) else answer.suggestions
        )

    async def answer(
        self, question: Question, is_wanted: Callable[[], bool], is_automatic: bool
    ) -> list[Suggestion]:
        """The work stops if this is cancelled, or `is_wanted`, on the engine's thread, says no."""
        answers, is_awaited = self._answers, True

        def work(engine: Engine) -> list[Suggestion]:
            with suppress(Cancelled), only_while(lambda: is_awaited and is_wanted()):
                if not (answer := _answer(engine, question, answers.get(question), is_automatic)):
                    return []
                answers[question] = answer
                # An answer holds its file's text, so long files push each other out sooner.
                while len(answers) > _REMEMBERED or (
                    len(answers) > 1 and sum(len(q.text) for q in answers) > _REMEMBERED_CHARACTERS
                ):
                    answers.popitem(last=False)
                return answer.suggestions
            return []

        try:
            return await self.submit(work) or []
        finally:
            is_awaited = False


def _load(
    models: Models, warn: Callable[[str], None], fail: Callable[[str], None]
) -> Engine | None:
    if gc.get_freeze_count():  # So that an earlier engine can go.
        gc.unfreeze()
        gc.collect()
    gc.disable()  # A collection while torch loads would hold up the event loop.
    try:
        preload_torch()
        from contextor.engine import load_engine  # Imports torch, which takes seconds.

        engine = load_engine(*models, warn)
        gc.freeze()  # Or each full collection would walk all of torch and every recipe.
        return engine
    except ContextorError as error:
        fail(str(error))
    except Exception as error:
        _log.exception("loading failed")
        fail(f"the model could not be loaded: {error}")
    finally:
        gc.enable()
    return None


def _answer(
    engine: Engine, question: Question, earlier: _Answer | None, is_automatic: bool
) -> _Answer | None:
    """None where nobody asked, and nothing could be shown."""
    workspace, model_version = engine.workspace, engine.language_model.version
    workspace.catch_up(question.path)
    if earlier:
        workspace.refresh({s.origin.path for s in earlier.suggestions if s.origin})
        if earlier.version == (workspace.version, model_version):
            return earlier
    text, line, path, first_line, limit, target, sources, rerank, *_ = question
    with stage("reading"):
        place = text, line, path, first_line
        request = read(*place) or read_empty_function(*place)
    if request and is_automatic and engine.pipeline.is_silent(request):
        return None
    suggestions = (
        engine.pipeline.suggest(request, limit, target, sources, rerank) if request else []
    )
    return _Answer(suggestions, (workspace.version, model_version))
