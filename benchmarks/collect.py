"""Run the pipeline on development cases, and each of its candidates against the case's check."""

import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tqdm import tqdm

from cases import Case, with_other_endings
from contextor.candidate import Checked
from contextor.checks.finishing import Finished
from contextor.context.request import read
from contextor.errors import ContextorError
from contextor.ranking.confidence import Setting
from contextor.ranking.ranker import Ranker
from contextor.ranking.second_round import needs_a_second_round
from run_case import passes

if TYPE_CHECKING:
    from contextor.engine import Engine


class Option(NamedTuple):
    finished: Finished
    evidence: dict[str, float]
    is_right: bool = False


class Outcome(NamedTuple):
    options: list[Option]
    settings: dict[str, Setting]  # For each of the file's endings.
    is_second_round: bool = False


class Setup(NamedTuple):
    model: str = ""
    sources: tuple[str, ...] | None = None
    most_options: int | None = None
    library: Path | None = None  # A further folder of the workspace, with real code.
    language_model: str = ""


def collect(cases: list[Case], setup: Setup) -> list[Outcome]:
    # Two pools, because a process that holds torch is slow to fork.
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(mp_context=context) as pool:
        outcomes = pool.map(partial(_outcome, setup, Path(scratch)), cases, chunksize=4)
        found = list(tqdm(outcomes, total=len(cases), mininterval=5))
    with ProcessPoolExecutor(mp_context=context) as pool:
        return list(pool.map(_judged, cases, found, chunksize=10))


@cache
def _engine(setup: Setup, scratch: Path) -> tuple["Engine", Path]:
    import torch

    from contextor.engine import load_engine

    torch.set_num_threads(1)
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    engine, folder = load_engine(setup.model, "", "cpu", print), scratch / str(os.getpid())
    folder.mkdir()
    engine.language_model.use(setup.language_model, seconds=600)
    assert engine.language_model.loaded() or not setup.language_model
    engine.workspace.set_folders([folder, *filter(None, [setup.library])])
    return engine, folder


def _outcome(setup: Setup, scratch: Path, case: Case) -> Outcome:
    (pipeline, workspace, sce, *_), folder = _engine(setup, scratch)
    for path in folder.iterdir():
        path.unlink()
    for name, text in case.get("modules", {}).items():
        (folder / name).write_text(text, "utf-8")
    workspace.indexes[folder].rescan()
    while workspace.step():
        pass
    requests = {}
    for label, text in with_other_endings(case):
        with suppress(ContextorError):
            if request := read(text, case["line"], folder / "main.py"):
                requests[label] = request
    if "as_is" not in requests:
        return Outcome([], {})
    request = requests["as_is"]
    pool = pipeline.first_round(request, None, setup.sources)
    settings = {label: Setting(each, sce) for label, each in requests.items()}
    ranked = Ranker().ranked(pool.entries)
    if not (setup.language_model and needs_a_second_round(request, ranked)):
        return Outcome(list(map(_option, pool.entries[: setup.most_options])), settings)
    second = pipeline.second_round(request, pool, ranked)
    return Outcome(list(map(_option, second)), settings, True)


def _option(entry: Checked) -> Option:
    return Option(entry.finished, entry.evidence | {"bias": 1})


def _judged(case: Case, outcome: Outcome) -> Outcome:
    if "check" not in case:  # It asks for nothing, so no code is right.
        return outcome
    if "pd." in case["setup"]:
        __import__("pandas")  # Once, and not in every child.
    marks = (passes(case, o.finished.imports, o.finished.code) for o in outcome.options)
    options = [o._replace(is_right=mark) for o, mark in zip(outcome.options, marks, strict=True)]
    return outcome._replace(options=options)
