"""Save and load the context model, and adapters for it. docs/training.md has both formats."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.numpy
import torch
from torch import Tensor

from contextor.models.causal.llama import Llama
from contextor.models.causal.shape import Shape
from contextor.models.causal.weights import PIECE, Matrix, Weights, weights_of
from contextor.storage import Kind, read_folder, weights_in, write_folder

SHIPPED = Path(__file__).parent.parent.parent / "weights" / "context"
_MODEL = Kind("a context model", "context.json", 1)
_ADAPTER = Kind("an adapter", "adapter.json", 1)
_PIECE_ROWS = 24_576


class Checkpoint(NamedTuple):
    shape: Shape
    weights: Weights
    tokenizer: str  # As JSON.

    def llama(self) -> Llama:
        with torch.device("meta"):
            llama = Llama(self.shape)
        floats = {n: w.rows() if isinstance(w, Matrix) else w for n, w in self.weights.items()}
        llama.load_state_dict({n: torch.tensor(w) for n, w in floats.items()}, assign=True)
        return llama


def save_checkpoint(llama: Llama, tokenizer: str, folder: Path) -> None:
    pieces = {
        f"{name}{PIECE}{number}" if number else name: piece
        for name, weight in llama.state_dict().items()
        for number, piece in enumerate(weight.split(_PIECE_ROWS))
    }
    files = {_MODEL.description: json.dumps(llama.shape._asdict()), "tokenizer.json": tokenizer}
    write_folder(folder, _MODEL, {name: text.encode() for name, text in files.items()}, pieces)


def save_adapter(factors: Mapping[str, Tensor], shape: Shape, folder: Path) -> None:
    files = {_ADAPTER.description: json.dumps(shape._asdict()).encode()}
    write_folder(folder, _ADAPTER, files, factors)


def load_checkpoint(folder: Path = SHIPPED) -> Checkpoint:
    """A whole model, or an adapter on top of the shipped one."""
    adapter = {}
    if (folder / _ADAPTER.description).exists():
        with read_folder(folder, _ADAPTER) as files:
            adapter = {name: factor.numpy() for name, factor in weights_in(files).items()}
        folder = SHIPPED
    with read_folder(folder, _MODEL) as files:
        stored: dict[str, Any] = {}
        for name in [name for name in files if name.startswith("weights-")]:
            stored |= safetensors.numpy.load(files.pop(name))  # Not all of them twice in memory.
        shape = Shape(**json.loads(files[_MODEL.description]))
        return Checkpoint(shape, weights_of(stored, adapter), files["tokenizer.json"].decode())
