"""Choose where the models run, and carry on if that device fails."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import RLock
from typing import Generic, TypeVar

import torch

from contextor.errors import ContextorError

DEVICES = ("auto", "cpu", "cuda", "mps")
CPU = torch.device("cpu")
# While transformers loads a model, it changes torch's default type for every thread.
TORCH_DEFAULTS = RLock()
Notify = Callable[[str], None]
Model = TypeVar("Model")
Result = TypeVar("Result")


def choose_device(name: str, notify: Notify) -> torch.device:
    """`auto` is CUDA if there is one. MPS is used only on request."""
    if name not in DEVICES:
        raise ContextorError(f"unknown device {name!r}: use one of {', '.join(DEVICES)}")
    if name == "cpu":
        return CPU
    if torch.backends.mps.is_available() if name == "mps" else torch.cuda.is_available():
        return torch.device("mps" if name == "mps" else "cuda")
    if name != "auto":
        notify(f"no {name} device is available to torch, so Contextor is using the CPU")
    return CPU


def fallback_message(device: torch.device, error: Exception) -> str:
    cause = str(error).strip().partition("\n")[0][:200]
    return f"the {device.type} device failed, so Contextor is using the CPU: {cause}"


class Placed(Generic[Model]):
    """A model on a device that may fail, after which the CPU serves."""

    def __init__(
        self, load: Callable[[torch.device], Model], device: torch.device, notify: Notify
    ) -> None:
        self._load, self._notify, self.device = load, notify, device
        self._model: Model | None = None

    def run(self, work: Callable[[Model], Result]) -> Result:
        try:
            with TORCH_DEFAULTS, _without_onednn():
                self._model = self._model or self._load(self.device)
                return work(self._model)
        except RuntimeError as error:  # Running out of memory is one of these.
            if self.device == CPU:
                raise
            self._notify(fallback_message(self.device, error))
        # From disk again, because a failed GPU may not give the weights back.
        self._model, self.device = None, CPU
        with suppress(RuntimeError):
            torch.cuda.empty_cache()
        return self.run(work)


@contextmanager
def _without_onednn() -> Iterator[None]:
    """It builds and keeps a kernel for each shape, and every comment has another."""
    was_enabled = torch.backends.mkldnn.enabled
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
    try:
        yield
    finally:
        torch.backends.mkldnn.enabled = was_enabled
