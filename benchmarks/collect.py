"""Run the pipeline on development cases, and each of its candidates against the case's check."""

import multiprocessing
import os
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tqdm import tqdm

from cases import Case, with_other_endings
from contextor.candidate import Checked
from contextor.checks.finishing import Finished
from contextor.context.request import read
from contextor.errors import ContextorError
from contextor.ranking.confidence import Setting
from contextor.ranking.quick_path import is_self_contained
from contextor.ranking.ranker import QUICK_WEIGHTS, Ranker
from contextor.ranking.second_round import needs_a_second_round
from in_place import is_the_authors
from run_case import passes

if TYPE_CHECKING:
    from contextor.engine import Engine

_SLOW_TO_IMPORT = ("pandas", "numpy", "flask", "sqlalchemy", "httpx", "pydantic", "bs4", "jinja2")


class Option(NamedTuple):
    finished: Finished
    evidence: dict[str, float]
    is_right: bool = False


class Outcome(NamedTuple):
    options: list[Option]  # Of the last round that was run.
    settings: dict[str, Setting]  # For each of the file's endings.
    is_second_round: bool = False
    is_self_contained: bool = False


class Setup(NamedTuple):
    model: str = ""
    sources: tuple[str, ...] | None = None
    most_options: int | None = None
    library: Path | None = None  # A further folder of the workspace, with real code.
    language_model: str = ""
    is_quick: bool = False  # All the quick sources' candidates, and no others.
    context_model: str = ""


def collect(cases: list[Case], setup: Setup) -> list[Outcome]:
    return judged(cases, answered(cases, setup))


def answered(cases: list[Case], setup: Setup) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as scratch, _processes() as pool:
        outcomes = pool.map(partial(_outcome, setup, Path(scratch)), cases, chunksize=20)
        return list(tqdm(outcomes, total=len(cases), mininterval=5))


def judged(cases: list[Case], outcomes: list[Outcome]) -> list[Outcome]:
    """In processes of its own, because one that holds torch is slow to fork."""
    with _processes() as pool:
        return list(pool.map(_judged, cases, outcomes, chunksize=10))


def _processes() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"))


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
    engine.context.use(setup.context_model)
    assert setup.is_quick or engine.context.is_ready()
    return engine, folder


def _outcome(setup: Setup, scratch: Path, case: Case) -> Outcome:
    (pipeline, workspace, sce, *_), folder = _engine(setup, scratch)
    for path in folder.iterdir():
        path.unlink()
    for name, text in case.get("modules", {}).items():
        (folder / name).write_text(text, "utf-8")
    if "project" in case:
        workspace.set_folders([case["project"]])
    else:
        workspace.set_folders([folder, *filter(None, [setup.library])])
        workspace.indexes[folder].rescan()
    while workspace.step():
        pass
    requests = {}
    for label, text in with_other_endings(case):
        with suppress(ContextorError):
            if request := read(text, case["line"], case.get("path", folder / "main.py")):
                requests[label] = request
    if "as_is" not in requests:
        return Outcome([], {})
    request = requests["as_is"]
    pool = pipeline.first_round(request, None, setup.sources, 0 if setup.is_quick else 5)
    settings = {label: Setting(each, sce) for label, each in requests.items()}
    entries, is_second_round = pool.entries[: setup.most_options], False
    if not setup.is_quick:
        entries = pipeline.context_round(request, pool, Ranker(QUICK_WEIGHTS).ranked(entries))
    if setup.language_model and needs_a_second_round(request, ranked := Ranker().ranked(entries)):
        entries, is_second_round = pipeline.second_round(request, pool, ranked), True
    options = list(map(_option, entries))
    return Outcome(options, settings, is_second_round, is_self_contained(request))


def _option(entry: Checked) -> Option:
    return Option(entry.finished, entry.evidence | {"bias": 1})


def _judged(case: Case, outcome: Outcome) -> Outcome:
    if "reference" not in case:  # It asks for nothing, so no code is right.
        return outcome
    if "check" in case:
        _import_what_it_needs(case["setup"])
        marks = (passes(case, o.finished.imports, o.finished.code) for o in outcome.options)
    else:
        marks = (is_the_authors(case, option.finished.code) for option in outcome.options)
    options = [o._replace(is_right=mark) for o, mark in zip(outcome.options, marks, strict=True)]
    return outcome._replace(options=options)


def _import_what_it_needs(setup: str) -> None:
    """Once, and not in every child. The setups are our own."""
    for name in re.findall(r"(?m)^(?:from|import) ([\w.]+)", setup):
        if name.partition(".")[0] in _SLOW_TO_IMPORT:
            import_module(name)
