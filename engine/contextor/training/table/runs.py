"""Train the rows' models and keep their answers. What is done already is left as it is."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout, suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from threading import Thread

import torch

from contextor.devices import choose_device
from contextor.errors import ContextorError
from contextor.evaluation.answers import answers_of
from contextor.evaluation.conala import SPLITS, conala_rows, examples_of
from contextor.seq2tree.proposer import Seq2Tree
from contextor.training.table.rows import Row
from contextor.training.table.table import Table
from contextor.training.trainer import train


def measure(
    table: Table, rows: Sequence[Row], jobs: int, on_progress: Callable[[], object]
) -> None:
    """Each model has a process. Small ones get more done side by side than on more threads."""
    by_model: dict[str, list[Row]] = {}
    unfinished = [row for row in rows if not table.answers(row)]
    table.check(unfinished)
    # Side by side, the longest run goes first, so that it doesn't end alone.
    for row in sorted(unfinished, key=lambda row: not (jobs > 1 and row.training.has_mined)):
        by_model.setdefault(row.training.name, []).append(row)
    threads = max(torch.get_num_threads() // min(jobs, len(by_model) or 1), 1)
    spawn = multiprocessing.get_context("spawn")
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
        running = list(filter(BaseProcess.is_alive, workers))
        for worker in running:
            worker.terminate()  # Where there are signals, it saves its state first.
        signal.signal(signal.SIGTERM, earlier)
        for worker in running:
            worker.join()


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
    Thread(target=_stop_with_parent, daemon=True).start()
    try:
        with suppress(KeyboardInterrupt), redirect_stdout(sys.stderr):
            _train_and_answer(table, rows)
            return
    except (ContextorError, OSError) as error:
        table.notify(str(error))
    sys.exit(1)


def _stop_with_parent() -> None:
    """Or after a `kill -9`, the next command would train the same run beside this one."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


def _train_and_answer(table: Table, rows: Sequence[Row]) -> None:
    examples = {split: examples_of(conala_rows(table.data, split)) for split in SPLITS}
    first, notify = rows[0], table.notify
    run = table.run(first)
    notify(f"training {first.training.name}")
    train(table.config(first), table.data, run, notify, table.device, first.training.init)
    generator = Seq2Tree(run.model, choose_device(table.device, notify), notify)
    for row in rows:
        answers = {split: answers_of(generator, examples[split], row.beam) for split in SPLITS}
        table.save_answers(row, answers)
