"""Work-done progress. The work never waits for the editor."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from itertools import count
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.progress import Progress as Channel


class Progress:
    def __init__(self, channel: Channel | None, title: str, is_cancellable: bool = False) -> None:
        """With no channel, as for an editor that can't show it, it does nothing."""
        self._channel, self._title, self._is_cancellable = channel, title, is_cancellable
        self._token, self._message = str(uuid4()), ""
        self._beginning: asyncio.Task[None] | None = None
        self._begun: Future[None] | None = None  # The editor may cancel it.
        self._has_ended = False

    @property
    def is_cancelled(self) -> bool:
        return bool(self._begun and self._begun.cancelled())

    def report(self, message: str) -> None:
        self._message = message
        if self._channel and not self._beginning:
            self._beginning = asyncio.create_task(self._begin(self._channel))
        elif self._channel and self._begun:
            self._channel.report(self._token, types.WorkDoneProgressReport(message=message))

    @contextmanager
    def counting_seconds(self) -> Iterator[None]:
        """Shows nothing for the first second."""

        async def tick() -> None:
            for seconds in count(1):
                await asyncio.sleep(1)
                self.report(f"{seconds} s")

        ticking = asyncio.create_task(tick())
        try:
            yield
        finally:
            ticking.cancel()
            self.end()

    def end(self) -> None:
        self._has_ended = True
        if self._channel and self._begun:
            self._channel.end(self._token, types.WorkDoneProgressEnd())

    async def _begin(self, channel: Channel) -> None:
        with suppress(JsonRpcException):
            await channel.create_async(self._token)
            begin = types.WorkDoneProgressBegin(
                self._title, cancellable=self._is_cancellable, message=self._message
            )
            channel.begin(self._token, begin)
            self._begun = channel.tokens[self._token]
            if self._has_ended:
                self.end()
