"""The language model as the pipeline uses it: loaded in the background, and off once it fails.

Nothing here imports transformers until a model is named.
"""

from __future__ import annotations

import gc
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from threading import Thread
from typing import TYPE_CHECKING

import torch

from contextor.cancellation import Overdue, stop_if_unwanted, within
from contextor.checks.risks import destroys_unasked
from contextor.context.callables import Definition
from contextor.context.request import Request
from contextor.devices import Notify
from contextor.errors import ContextorError
from contextor.inference.threads import every_core
from contextor.language_model.files import DEFAULT_SECONDS, folder_of
from contextor.models.causal.reader import Branch, Reader
from contextor.retrieval.terms import phrasing_terms
from contextor.sce.service import Sce
from contextor.workspace.search import Hit, WorkspaceSearch

if TYPE_CHECKING:
    from contextor.language_model.tokens import Tokens
    from contextor.language_model.writer import Writer

_MATCHES, _NEAR = 3, 0.35
_log = logging.getLogger(__name__)


class LanguageModel:
    def __init__(
        self, device: torch.device, sce: Sce, search: WorkspaceSearch, notify: Notify
    ) -> None:
        self._device, self._sce, self._search, self._notify = device, sce, search, notify
        self._chosen, self.seconds = "", DEFAULT_SECONDS
        self._loading: Future[tuple[Reader, Tokens] | None] | None = None
        self._failed: object = None  # The last such load.
        self._late_count = 0

    @property
    def name(self) -> str:
        """Of the one that is in use or loading."""
        return self._chosen if self._loading not in (None, self._failed) else ""

    @property
    def version(self) -> tuple[float, int]:
        """Differs whenever asking again may give more."""
        return self.seconds, self._late_count

    def use(self, name: str, seconds: float = DEFAULT_SECONDS) -> None:
        """An empty name turns it off."""
        self.seconds = seconds
        if name != self._chosen:
            self._chosen, self._loading = name, Future() if name else None
            if name:
                Thread(target=self._load, args=(name, self._loading), daemon=True).start()

    def loaded(self) -> tuple[Reader, Tokens] | None:
        """Waits for one that is loading."""
        while self._loading and wait([self._loading], timeout=0.05).not_done:
            stop_if_unwanted()
        return self._loading.result() if self._loading else None

    def writer(self, request: Request, related: Sequence[str]) -> Writer:
        from contextor.language_model.writer import Writer

        loaded = self.loaded()
        assert loaded
        return Writer(*loaded, request, self._matches(request), related, self._device.type == "cpu")

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Work that is late or fails ends here, and the request goes on without it."""
        try:
            with within(self.seconds), every_core():
                yield
        except Overdue:
            self._late_count += 1
            if self._late_count == 1:
                self._notify(
                    f"the language model gave no answer within {self.seconds:g} s: name a smaller "
                    "one, or raise `languageModelSeconds`"
                )
        except (MemoryError, RuntimeError) as error:  # Torch's out of memory is one of these.
            if not isinstance(error, RecursionError):
                self._loading = None
                self._give_up(self._chosen, error)
        if not self._loading:
            self._release()

    def _matches(self, request: Request) -> list[Hit]:
        text = request.comment.text

        def is_usable(definition: Definition, similarity: float) -> bool:
            is_plain = not definition.owner and definition.result != "instance"
            return is_plain and similarity >= _NEAR and not destroys_unasked(definition, text)

        vector = self._sce.comment(text).vector
        return self._search.nearest(request, vector, phrasing_terms(text), is_usable, _MATCHES)

    def _load(self, name: str, result: Future[tuple[Reader, Tokens] | None]) -> None:
        try:
            self._release()
            folder = folder_of(name)
            from contextor.language_model.loading import load_model

            reader, tokens = load_model(folder, self._device)
            # It is slow once, and may not work.
            reader.log_probabilities([Branch(tokens.encode("import os\n"))])
            result.set_result((reader, tokens))
        except Exception as error:
            self._failed = result
            self._give_up(name, error)
            result.set_result(None)

    def _release(self) -> None:
        """The memory of a model that is no longer in use."""
        gc.collect()
        if self._device.type == "cuda":
            torch.cuda.empty_cache()

    def _give_up(self, name: str, error: BaseException) -> None:
        _log.info("the language model failed", exc_info=error)
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        is_unexplained = not isinstance(error, ContextorError | MemoryError | RuntimeError)
        remedy = (
            f". `contextor download {name}` and a restart mend a broken download" * is_unexplained
        )
        self._notify(f"the language model {name} is off: {cause.rstrip('.')}{remedy}")
