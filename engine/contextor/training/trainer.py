"""Train, save as it goes, and keep the model that does best on the dev examples."""

import json
import random
import signal
import statistics
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from tqdm import tqdm

from contextor.devices import CPU, Notify, choose_device, fallback_message
from contextor.errors import ContextorError
from contextor.evaluation.scoring import score
from contextor.grammar.asdl import python_grammar
from contextor.seq2tree.checkpoint import load_checkpoint, save_checkpoint
from contextor.seq2tree.features import batch_sources, batch_trees
from contextor.training.config import TrainingConfig
from contextor.training.dataset import RECIPES, Dataset
from contextor.training.encoding import Encoded, choose_tokens, encode, into_batches
from contextor.training.initialisation import from_checkpoint, from_encoder
from contextor.training.loss import batch_loss
from contextor.training.optimizer import make_optimizers, set_learning_rates
from contextor.training.state import Progress, read_progress, restore_state, save_state


@dataclass(frozen=True)
class Run:
    """The files of one run."""

    folder: Path

    @property
    def start(self) -> Path:
        return self.folder / "start"

    @property
    def state(self) -> Path:
        return self.folder / "state.safetensors"

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def log(self) -> Path:
        return self.folder / "log.jsonl"


def train(
    config: TrainingConfig,
    data: Path,
    run: Run,
    notify: Notify,
    device_name: str = "auto",
    init: Path | None = None,
    excluded: Sequence[Path] = (),
) -> None:
    """Starts the run, or resumes it. Raises KeyboardInterrupt, after saving, if told to stop."""
    device = choose_device(device_name, notify)
    if run.state.exists():
        if TrainingConfig.model_validate_json(read_progress(run.state).settings) != config:
            raise ContextorError(f"{run.folder} holds a run with other settings: use a new --out")
    elif run.model.exists() or (run.start.exists() and not run.log.exists()):
        raise ContextorError(
            f"{run.folder} holds files that training would replace: use a new --out"
        )
    dataset = Dataset(config, data, excluded)
    if not dataset.dev:
        raise ContextorError("the mix gives no dev examples to select a model on: add more rows")
    notify(f"left out {dataset.dropped} near copies of test rows")
    if not run.state.exists():
        _begin(config, dataset, run, init)
    try:
        _Trainer(config, dataset, run, device).finish()
    except RuntimeError as error:
        if device == CPU:
            raise
        notify(fallback_message(device, error))
        _Trainer(config, dataset, run, CPU).finish()


def _begin(config: TrainingConfig, dataset: Dataset, run: Run, init: Path | None) -> None:
    torch.manual_seed(config.seed)
    earlier = load_checkpoint(init) if init else None
    tokens = choose_tokens(dataset, config, python_grammar())
    generator = from_checkpoint(earlier, tokens) if earlier else from_encoder(config.model, tokens)
    run.folder.mkdir(parents=True, exist_ok=True)
    run.log.touch()
    # It holds the vocabulary, so the run resumes with no network and whatever the data then is.
    save_checkpoint(generator, run.start)
    save_state(run.state, generator.network, [], Progress(config.model_dump_json()))


class _Trainer:
    def __init__(
        self, config: TrainingConfig, dataset: Dataset, run: Run, device: torch.device
    ) -> None:
        self._config, self._dataset, self._run = config, dataset, run
        self._generator = load_checkpoint(run.start)
        self._network = self._generator.network.to(device)
        self._optimizers = make_optimizers(self._network, config)
        self._progress = read_progress(run.state)
        restore_state(run.state, self._network, self._optimizers)

    def finish(self) -> None:
        with _stop_requests() as stop:
            while self._progress.epoch < self._config.epochs:
                self._train_epoch(stop)
                self._select()
                self._progress.epoch, self._progress.batch = self._progress.epoch + 1, 0
                self._save()

    def _train_epoch(self, stop: threading.Event) -> None:
        config, progress, network = self._config, self._progress, self._network
        examples = self._dataset.epoch(progress.epoch)
        encoded = encode(examples, self._generator.featurizer, network.config.max_steps)
        rng = random.Random(f"{config.seed} batches {progress.epoch}")
        batches = into_batches(encoded, config.batch_size, rng)
        # The encoder stays out of training mode: its dropout costs a CPU much and gains little.
        network.train().encoder.eval()
        title, losses = f"epoch {progress.epoch + 1}/{config.epochs}", []
        with tqdm(desc=title, total=len(batches), initial=progress.batch, mininterval=2) as bar:
            for batch in batches[progress.batch :]:
                if stop.is_set():
                    self._save()
                    raise KeyboardInterrupt
                share_done = (
                    progress.epoch + (progress.batch + 0.5) / len(batches)
                ) / config.epochs
                losses.append(self._train_batch(batch, share_done))
                progress.batch += 1
                bar.set_postfix(loss=f"{statistics.fmean(losses[-50:]):.3f}", refresh=False)
                bar.update()
                if progress.batch % config.save_every == 0:
                    self._save()

    def _train_batch(self, batch: list[Encoded], share_done: float) -> float:
        config, progress, network = self._config, self._progress, self._network
        # Seeded by position, so that a resumed run repeats an unbroken one exactly.
        torch.manual_seed(hash((config.seed, progress.epoch, progress.batch)))
        sources = batch_sources([source for source, _ in batch], network.device)
        trees = batch_trees([tree for _, tree in batch], network.device)
        loss = batch_loss(network, sources, trees, config, share_done)
        network.zero_grad()
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0).isfinite():
            raise ContextorError("training diverged: try a lower learning_rate in a new --out")
        set_learning_rates(self._optimizers, config.warmup, share_done)
        for optimizer in self._optimizers:
            optimizer.step()
        return loss.item()

    def _select(self) -> None:
        self._network.eval()
        scores = {name: score(self._generator, dev) for name, dev in self._dataset.dev.items()}
        # A recipe has one right answer. A public row has many, so it gets partial credit.
        mean = statistics.fmean(
            s.exact_match if n == RECIPES else s.bleu for n, s in scores.items()
        )
        if mean > self._progress.best_score:
            save_checkpoint(self._generator, self._run.model)
            self._progress.best_score = mean
        figures = {name: result._asdict() for name, result in scores.items()}
        line = json.dumps({"epoch": self._progress.epoch + 1, "score": round(mean, 2), **figures})
        tqdm.write(line)
        with self._run.log.open("a", encoding="utf-8") as log:
            print(line, file=log)

    def _save(self) -> None:
        save_state(self._run.state, self._network, self._optimizers, self._progress)


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl+C and SIGTERM wait for the end of a step, where the state is whole."""
    stop = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM)
    earlier = [signal.signal(number, lambda *_: stop.set()) for number in numbers]
    try:
        yield stop
    finally:
        for number, handler in zip(numbers, earlier, strict=True):
            signal.signal(number, handler)
