"""Train the rows' models and keep their answers. What is done already is left as it is."""

import json
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import NamedTuple

import torch

from contextor.devices import Notify, choose_device
from contextor.errors import ContextorError
from contextor.evaluation.answers import Answer, answers_of
from contextor.evaluation.conala import SPLITS, conala_rows, examples_of
from contextor.evaluation.rows import read_rows
from contextor.seq2tree.proposer import Seq2Tree
from contextor.training.config import TrainingConfig
from contextor.training.dataset import COMPOSITIONS, LOCAL_CALLS, RECIPES
from contextor.training.run import Run
from contextor.training.table.rows import ROWS, Row
from contextor.training.trainer import train


class Table(NamedTuple):
    folder: Path
    data: Path
    transformer: TrainingConfig
    lstm: TrainingConfig
    device: str
    notify: Notify

    def config(self, row: Row) -> TrainingConfig:
        return row.training.config(self.transformer, self.lstm)

    def run(self, row: Row) -> Run:
        return Run(self.folder / row.training.name)

    def answers_file(self, row: Row) -> Path:
        return self.run(row).folder / f"answers-{row.name}.json"

    def answers(self, row: Row) -> dict[str, list[Answer]] | None:
        """By split. None until the row is done."""
        if not (path := self.answers_file(row)).exists():
            return None
        try:
            return {k: [Answer(*a) for a in v] for k, v in json.loads(path.read_bytes()).items()}
        except (ValueError, TypeError, AttributeError) as error:
            raise ContextorError(f"{path} is damaged: delete it to measure it again") from error


def measure(
    table: Table, rows: Sequence[Row], jobs: int, on_progress: Callable[[], object]
) -> None:
    """Each model has a process. Small ones get more done side by side than on more threads."""
    by_model = _unfinished(table, rows, is_longest_first=jobs > 1)
    spawn, threads = multiprocessing.get_context("spawn"), max(torch.get_num_threads() // jobs, 1)
    workers = [
        spawn.Process(target=_work, args=(table, its_rows, threads), name=name)
        for name, its_rows in by_model.items()
    ]
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for worker in _as_they_end(workers, jobs):
            if worker.exitcode:
                raise ContextorError(f"the row {worker.name} failed; the finished rows are kept")
            on_progress()
    finally:
        signal.signal(signal.SIGTERM, earlier)
        for worker in filter(BaseProcess.is_alive, workers):
            worker.terminate()  # It saves its state first.
            worker.join()


def _unfinished(table: Table, rows: Sequence[Row], is_longest_first: bool) -> dict[str, list[Row]]:
    """By model. Whatever would stop a row stops the command now, and not hours later."""
    for row in ROWS:
        table.run(row).check(table.config(row))
    by_model: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: not (is_longest_first and row.training.has_mined)):
        if not table.answers(row):
            by_model.setdefault(row.training.name, []).append(row)
    sources = {name for its_rows in by_model.values() for name in table.config(its_rows[0]).mix}
    for name in sorted(sources - {RECIPES, COMPOSITIONS, LOCAL_CALLS}):
        read_rows(table.data, name)
    for split in SPLITS:
        conala_rows(table.data, split)
    return by_model


def _as_they_end(workers: Sequence[BaseProcess], jobs: int) -> Iterator[BaseProcess]:
    waiting, running = list(workers), list[BaseProcess]()
    while waiting or running:
        while waiting and len(running) < jobs:
            running.append(waiting.pop(0))
            running[-1].start()
        ended = wait([worker.sentinel for worker in running])
        for worker in [worker for worker in running if worker.sentinel in ended]:
            running.remove(worker)
            worker.join()
            yield worker


def _work(table: Table, rows: Sequence[Row], threads: int) -> None:
    torch.set_num_threads(threads)
    try:
        with suppress(KeyboardInterrupt):
            _train_and_answer(table, rows)
            return
    except (ContextorError, OSError) as error:
        table.notify(str(error))
    sys.exit(1)


def _train_and_answer(table: Table, rows: Sequence[Row]) -> None:
    examples = {split: examples_of(conala_rows(table.data, split)) for split in SPLITS}
    first, notify = rows[0], table.notify
    run = table.run(first)
    notify(f"training {first.training.name}")
    train(table.config(first), table.data, run, notify, table.device, first.training.init)
    generator = Seq2Tree(run.model, choose_device(table.device, notify), notify)
    for row in rows:
        answers = {split: answers_of(generator, examples[split], row.beam) for split in SPLITS}
        partial = table.answers_file(row).with_suffix(".partial")
        partial.write_text(json.dumps(answers), "utf-8")
        partial.replace(table.answers_file(row))
