"""Start on a comment when typing pauses on it, so that the ghost text is ready at Enter."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from lsprotocol import types

from contextor.context.comment import comment_at
from contextor.context.lines import Insertion, newline_of, plain_lines, with_insertions
from contextor.errors import ContextorError

if TYPE_CHECKING:
    from contextor_lsp.state import ContextorServer
    from contextor_lsp.suggester import Question

_PAUSE_SECONDS = 0.25


class Anticipation:
    def __init__(self, server: ContextorServer) -> None:
        self._server = server
        self._task: asyncio.Task[None] | None = None
        self._question: Question | None = None

    def edited(self, params: types.DidChangeTextDocumentParams) -> None:
        changes, server = params.content_changes, self._server
        if all(change.text.isspace() for change in changes) and self._question:
            return  # Perhaps the Enter that it is for.
        self.give_way_to(None)
        # A language model is too costly to run on half-typed comments.
        if changes and server.settings.ghost_text and not server.language_model:
            span = getattr(changes[-1], "range", None)
            if span and not {"\n", "\r"} & set(changes[-1].text):
                work = self._work(params.text_document.uri, span.start.line)
                self._task = asyncio.create_task(work)

    def give_way_to(self, question: Question | None) -> None:
        if self._task and not (question and question == self._question):
            self._task.cancel()
            self._task = self._question = None

    async def _work(self, uri: str, line: int) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        if not (document := self._server.open_document(uri)):
            return
        source, lines = document.source, plain_lines(document.source)
        if (comment := comment_at(lines, line)) and comment.last_line == line:
            enter = Insertion(line, len(document.lines[line].rstrip("\r\n")), newline_of(source))
            self._question, _ = self._server.question(uri, with_insertions(source, [enter]), line)
            with suppress(ContextorError):
                await self._server.suggester.answer(self._question, lambda: True, is_automatic=True)
            self._question = None
