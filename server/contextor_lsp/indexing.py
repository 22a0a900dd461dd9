"""Index the workspace between requests, and show how far that has come."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from contextor.workspace.index import Backlog, Workspace
    from contextor_lsp.state import ContextorServer

_TURN_SECONDS = 0.02  # A request waits for one turn, or one step if that is longer.
_REPORT_SECONDS = 1.0
_log = logging.getLogger(__name__)


class Indexing:
    def __init__(self, server: ContextorServer) -> None:
        self._server = server
        self._task: asyncio.Task[None] | None = None
        self._has_news = False

    def tell(self, change: Callable[[Workspace], object]) -> None:
        """Any later request sees the change."""
        self._server.suggester.submit(lambda engine: change(engine.workspace))
        self._has_news = True
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._work())

    async def _work(self) -> None:
        submit, progress = self._server.suggester.submit, self._server.progress_of("Indexing")
        due = time.monotonic() + _REPORT_SECONDS  # So that short work shows nothing.
        try:
            while self._has_news:
                self._has_news = False
                while await submit(lambda engine: _take_a_turn(engine.workspace)):
                    if time.monotonic() > due and (
                        left := await submit(lambda engine: engine.workspace.backlog())
                    ):
                        due = time.monotonic() + _REPORT_SECONDS
                        progress.report(_described(left))
        except Exception:
            _log.exception("indexing failed")
        finally:
            progress.end()


def _described(backlog: Backlog) -> str:
    files, definitions = backlog
    return f"{files:,} files to read" if files else f"{definitions:,} definitions to embed"


def _take_a_turn(workspace: Workspace) -> bool:
    deadline = time.monotonic() + _TURN_SECONDS
    while workspace.step():
        if time.monotonic() > deadline:
            return True
    return False
