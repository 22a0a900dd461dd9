"""`contextor/status`: what the engine is doing, for a client that has asked to be told."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

STATUS = "contextor/status"


class Status:
    def __init__(self, send: Callable[[dict[str, str]], None]) -> None:
        self._send, self._sent = send, dict[str, str]()
        self._has_begun = False
        self._device, self._error, self._language_model, self._requests = "", "", "", 0

    def begin(self) -> None:
        """Nothing may be sent before the client says that it is initialized."""
        self._has_begun = True
        self._report()

    def set(self, device: str = "", error: str = "", language_model: str = "") -> None:
        """With no device and no error, the models are loading."""
        self._device, self._error, self._language_model = device, error, language_model
        self._report()

    @contextmanager
    def busy(self) -> Iterator[None]:
        self._requests += 1
        self._report()
        try:
            yield
        finally:
            self._requests -= 1
            self._report()

    def _report(self) -> None:
        working = "busy" if self._requests else "ready"
        state = "error" if self._error else working if self._device else "loading"
        status = {"state": state, "device": self._device, "message": self._error}
        status["languageModel"] = self._language_model
        if self._has_begun and status != self._sent:
            self._sent = status
            self._send(status)
