"""Start or resume the training of a generator."""

import random
import statistics
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from contextor.devices import CPU, Notify, choose_device
from contextor.errors import ContextorError
from contextor.evaluation.answers import answers_of
from contextor.evaluation.scoring import score
from contextor.grammar.asdl import python_grammar
from contextor.sce import checkpoint as sce
from contextor.seq2tree.checkpoint import load_checkpoint, save_checkpoint
from contextor.seq2tree.features import batch_sources, batch_trees
from contextor.training.config import TrainingConfig
from contextor.training.dataset import RECIPES, Dataset
from contextor.training.encoding import Encoded, choose_tokens, encode, into_batches
from contextor.training.initialisation import from_checkpoint, from_embeddings, from_encoder
from contextor.training.loop import Loop, finish_on
from contextor.training.loss import batch_loss
from contextor.training.optimizer import make_optimizers
from contextor.training.run import Run
from contextor.training.state import Progress, save_state


def train(
    config: TrainingConfig,
    data: Path,
    run: Run,
    notify: Notify,
    device_name: str = "auto",
    init: Path | None = None,
    excluded: Sequence[Path] = (),
) -> None:
    device = choose_device(device_name, notify)
    run.check(config)
    dataset = Dataset(config, data, excluded)
    if not dataset.dev:
        raise ContextorError("the mix gives no dev examples to select a model on: add more rows")
    notify(f"left out {dataset.dropped} near copies of test rows")
    if not run.state.exists():
        _begin(config, dataset, run, init)
    finish_on(device, partial(_GeneratorLoop, config, dataset, run), notify)


def _begin(config: TrainingConfig, dataset: Dataset, run: Run, init: Path | None) -> None:
    torch.manual_seed(config.seed)
    start = partial(from_encoder, config.model)
    if init and (init / sce.DESCRIPTION).exists():
        start = partial(from_embeddings, config.model, sce.load_checkpoint(init).embedder)
    elif init:
        start = partial(from_checkpoint, load_checkpoint(init))
    generator = start(choose_tokens(dataset, config, python_grammar()))
    run.create()
    # It holds the vocabulary, so the run resumes with no network and whatever the data then is.
    save_checkpoint(generator, run.start)
    save_state(run.state, generator.network, [], Progress(config.model_dump_json()))


class _GeneratorLoop(Loop[list[Encoded]]):
    def __init__(
        self, config: TrainingConfig, dataset: Dataset, run: Run, device: torch.device
    ) -> None:
        self._config, self._dataset = config, dataset
        self._generator = load_checkpoint(run.start)
        self._network = self._generator.network.to(device)
        super().__init__(config, run, self._network, make_optimizers(self._network, config))

    def batches(self, epoch: int) -> list[list[Encoded]]:
        examples, config = self._dataset.epoch(epoch), self._config
        encoded = encode(examples, self._generator.featurizer, self._network.config)
        rng = random.Random(f"{config.seed} batches {epoch}")
        return into_batches(encoded, config.batch_size, rng)

    def loss(self, batch: list[Encoded], share_done: float) -> Tensor:
        device = self._network.device
        sources = batch_sources([source for source, _ in batch], device)
        trees = batch_trees([tree for _, tree in batch], device)
        is_mixed = self._config.bfloat16
        # The fused attention's backward pass is slow on a CPU in half precision.
        attention = sdpa_kernel(SDPBackend.MATH) if is_mixed and device == CPU else nullcontext()
        with torch.autocast(device.type, torch.bfloat16, is_mixed), attention:
            return batch_loss(self._network, sources, trees, self._config, share_done)

    def dev_scores(self) -> tuple[float, Mapping[str, Any]]:
        dev = self._dataset.dev
        scores = {name: score(answers_of(self._generator, dev[name])) for name in dev}
        # A recipe has one right answer. A public row has many, so it gets partial credit.
        mean = statistics.fmean(
            s.exact_match if n == RECIPES else s.bleu for n, s in scores.items()
        )
        return mean, {name: result._asdict() for name, result in scores.items()}

    def save_model(self) -> None:
        save_checkpoint(self._generator, self._run.model)
