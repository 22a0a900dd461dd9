"""Time the stages of a request. With this logger at DEBUG, each stage logs its seconds."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def stage(name: str) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        log.debug("%s took %.6f s", name, time.perf_counter() - start)
