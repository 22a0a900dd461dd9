"""The context model on its device: loaded when it is first wanted, and off once it fails."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from llguidance import LLTokenizer

from contextor.devices import CPU, Notify, Placed
from contextor.inference.memory import release_freed_memory
from contextor.inference.threads import all_cores
from contextor.models.causal.checkpoint import SHIPPED, load_checkpoint
from contextor.models.causal.gpu_network import GpuNetwork
from contextor.models.causal.reader import Branch, Network, Reader
from contextor.models.causal.vocabulary import Vocabulary
from contextor.sources.context.prompt import END, Encoder

Result = TypeVar("Result")
_log = logging.getLogger(__name__)


class Loaded(NamedTuple):
    reader: Reader
    vocabulary: Vocabulary
    encoder: Encoder


class ContextModel:
    def __init__(self, device: torch.device, notify: Notify) -> None:
        self._device, self._notify = device, notify
        self._placed: Placed[Loaded] | None = None
        self.folder, self._has_failed = SHIPPED, False

    def use(self, name: str) -> None:
        """A model's or an adapter's folder. An empty name is the shipped model."""
        if (folder := Path(name or SHIPPED).expanduser()) != self.folder:
            self.folder, self._placed, self._has_failed = folder, None, False

    def is_ready(self) -> bool:
        """Loads it the first time."""
        if not (self._placed or self._has_failed):
            try:
                placed = Placed(partial(_load, self.folder), self._device, self._notify)
                # The first run is slow, and shows whether the device works.
                placed.run(lambda loaded: loaded.reader.log_probabilities([Branch([END])]))
                self._placed = placed
                release_freed_memory()
            except Exception as error:
                _log.info("the context model failed to load", exc_info=True)
                self._has_failed = True
                cause = str(error).strip().partition("\n")[0][:300] or type(error).__name__
                self._notify(f"the context model is off, and the other sources answer: {cause}")
        return bool(self._placed)

    def run(self, work: Callable[[Loaded], Result]) -> Result:
        assert self._placed
        return self._placed.run(work)


def _load(folder: Path, device: torch.device) -> Loaded:
    checkpoint = load_checkpoint(folder)
    shape, weights, tokenizer = checkpoint
    network: Network
    if device == CPU:
        from contextor.models.causal.cpu_network import CpuNetwork  # A GPU needs no onnxruntime.

        network = CpuNetwork(shape, weights, all_cores())
    else:
        network = GpuNetwork(checkpoint.llama(), device)
    vocabulary = Vocabulary(LLTokenizer(tokenizer, shape.vocabulary, END), shape.vocabulary)
    return Loaded(Reader(network), vocabulary, Encoder(tokenizer))
