"""Train, save as it goes, and keep the model that does best on the dev examples."""

import json
import signal
import statistics
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from tqdm import tqdm

from contextor.devices import CPU, Notify, fallback_message
from contextor.errors import ContextorError
from contextor.training.config import Schedule
from contextor.training.optimizer import set_learning_rates
from contextor.training.run import Run
from contextor.training.state import read_progress, restore_state, save_state

Batch = TypeVar("Batch")


class Loop(ABC, Generic[Batch]):
    def __init__(
        self, schedule: Schedule, run: Run, network: nn.Module, optimizers: list[Optimizer]
    ) -> None:
        self._schedule, self._run = schedule, run
        self._trained, self._optimizers = network, optimizers
        self._progress = read_progress(run.state)
        restore_state(run.state, network, optimizers)

    @abstractmethod
    def batches(self, epoch: int) -> Sequence[Batch]:
        """The same each time, so that a run can resume within an epoch."""

    @abstractmethod
    def loss(self, batch: Batch, share_done: float) -> Tensor: ...

    @abstractmethod
    def dev_scores(self) -> tuple[float, Mapping[str, Any]]:
        """The one to select on, and the figures for the log."""

    @abstractmethod
    def save_model(self) -> None: ...

    def finish(self) -> None:
        """Raises KeyboardInterrupt, after saving, if told to stop."""
        with _stop_requests() as stop:
            while self._progress.epoch < self._schedule.epochs:
                self._train_epoch(stop)
                done = self._progress.epoch + 1
                if done % self._schedule.dev_every == 0 or done == self._schedule.epochs:
                    self.select(done)
                self._progress.epoch, self._progress.batch = done, 0
                self._save()
                if stop.is_set():
                    raise KeyboardInterrupt

    def _train_epoch(self, stop: threading.Event) -> None:
        schedule, progress = self._schedule, self._progress
        batches = self.batches(progress.epoch)
        # Pretrained encoders stay out of training mode: dropout costs a CPU much and gains little.
        for name, part in self._trained.train().named_children():
            part.train(not name.endswith("encoder"))
        title, losses = f"epoch {progress.epoch + 1}/{schedule.epochs}", []
        with tqdm(desc=title, total=len(batches), initial=progress.batch, mininterval=2) as bar:
            for batch in batches[progress.batch :]:
                if stop.is_set():
                    self._save()
                    raise KeyboardInterrupt
                epochs_done = progress.epoch + (progress.batch + 0.5) / len(batches)
                losses.append(self._train_batch(batch, epochs_done / schedule.epochs))
                progress.batch += 1
                bar.set_postfix(loss=f"{statistics.fmean(losses[-50:]):.3f}", refresh=False)
                bar.update()
                if progress.batch % schedule.save_every == 0:
                    self._save()

    def _train_batch(self, batch: Batch, share_done: float) -> float:
        # Seeded by position, so that a resumed run repeats an unbroken one exactly.
        torch.manual_seed(hash((self._schedule.seed, self._progress.epoch, self._progress.batch)))
        loss = self.loss(batch, share_done)
        self._trained.zero_grad()
        loss.backward()
        if not nn.utils.clip_grad_norm_(self._trained.parameters(), 1.0).isfinite():
            raise ContextorError("training diverged: try a lower learning_rate in a new --out")
        set_learning_rates(self._optimizers, self._schedule.warmup, share_done)
        for optimizer in self._optimizers:
            optimizer.step()
        return loss.item()

    def select(self, epochs_done: int) -> None:
        self._trained.eval()
        score, figures = self.dev_scores()
        if score > self._progress.best_score:
            self.save_model()
            self._progress.best_score = score
        line = json.dumps({"epoch": epochs_done, "score": round(score, 2), **figures})
        tqdm.write(line)
        with self._run.log.open("a", encoding="utf-8") as log:
            print(line, file=log)

    def _save(self) -> None:
        save_state(self._run.state, self._trained, self._optimizers, self._progress)


def finish_on(
    device: torch.device, loop: Callable[[torch.device], Loop[Any]], notify: Notify
) -> None:
    """If the device fails, the CPU carries on from the last save."""
    try:
        loop(device).finish()
    except RuntimeError as error:
        if device == CPU:
            raise
        notify(fallback_message(device, error))
        loop(CPU).finish()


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
