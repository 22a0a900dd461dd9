"""Let long work stop between its steps once nobody waits for it."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IS_WANTED: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)
_DEADLINE: ContextVar[float] = ContextVar("deadline", default=math.inf)


class Overdue(BaseException):
    """Not an Exception, so that it reaches whoever set the deadline."""


class Cancelled(BaseException):
    """Not an Exception, so that nothing mistakes it for a failure."""


@contextmanager
def only_while(is_wanted: Callable[[], bool]) -> Iterator[None]:
    token = _IS_WANTED.set(is_wanted)
    try:
        stop_if_unwanted()
        yield
    finally:
        _IS_WANTED.reset(token)


@contextmanager
def within(seconds: float) -> Iterator[None]:
    token = _DEADLINE.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def stop_if_unwanted() -> None:
    if not _IS_WANTED.get()():
        raise Cancelled
    if time.monotonic() > _DEADLINE.get():
        raise Overdue
