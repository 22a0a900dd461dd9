"""Turn every source into tokens, on all cores, and keep them in the run's folder."""

import multiprocessing
import random
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from contextor.errors import ContextorError
from contextor.evaluation.packages import read_packages
from contextor.sources.context.prompt import Encoder, Sizes, build_prompt
from contextor.training.context.answers import without_imports
from contextor.training.context.config import ContextConfig
from contextor.training.context.projects import KINDS, REQUESTS, Task, project_tasks
from contextor.training.context.written import DEV, pair_tasks, program_tasks
from contextor.training.dataset import Dataset, near_copies_in
from contextor.training.programs import PROGRAMS, program_files, read_programs
from contextor.workspace.files import python_files, source_of

_FILES_PER_DEV_FILE = 10
_PROJECTS_PER_DEV_PROJECT = 60


class Tokens(NamedTuple):
    ids: NDArray[np.uint16]
    # Of the file, the request, the answer, and the review's code and comment.
    ends: NDArray[np.uint16]


class Sources(NamedTuple):
    data: Path | None
    workspace: Path | None
    excluded: tuple[Path, ...] = ()


class _Job(NamedTuple):
    name: str
    source: str  # Empty for a project.
    paths: Sequence[Path] = ()


def examples_of(
    config: ContextConfig, sources: Sources, tokenizer: str, folder: Path
) -> dict[str, list[Tokens]]:
    """By source, with those for `DEV`. What the folder already holds is not made again."""
    done = folder / "done"
    if not done.exists():
        jobs = [job for job in _jobs(config, sources) if not _file(folder, job).exists()]
        folder.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
            made = pool.map(partial(_make, config, sources, tokenizer, folder), jobs)
            for _ in tqdm(made, "examples", len(jobs), mininterval=2):
                pass
        done.touch()
    examples = defaultdict[str, list[Tokens]](list)
    for arrays in map(load_file, sorted(folder.glob("*.safetensors"))):
        for kind in sorted(name for name in arrays if not name.endswith(".ends")):
            ends = arrays[f"{kind}.ends"]
            examples[kind] += map(Tokens, np.split(arrays[kind], ends[:, -1].cumsum()[:-1]), ends)
    return examples


def _jobs(config: ContextConfig, sources: Sources) -> Iterator[_Job]:
    if sources.workspace:
        if not (paths := list(filter(None, python_files(sources.workspace)))):
            raise ContextorError(f"{sources.workspace} has no Python files to learn from")
        yield _Job("workspace", "", paths)
    elif sources.data and config.mix.keys() & KINDS:
        for name, files in read_packages(sources.data, "train", with_tests=True):
            yield _Job(name, "", files)
    for source in config.mix:
        if source.startswith(PROGRAMS):
            yield from (_Job(path.stem, source, [path]) for path in _own_files(source, config))
        elif source not in KINDS:
            yield _Job(source, source)


def _own_files(source: str, config: ContextConfig) -> list[Path]:
    """Plain `programs` stands for those that have no share of their own."""
    if not (files := program_files(source)):
        raise ContextorError(f"the mix names {source}, and there are no such programs")
    others = [name for name in config.mix if name.startswith(f"{source}/")]
    return sorted(set(files).difference(*map(program_files, others)))


def _file(folder: Path, job: _Job) -> Path:
    return folder / f"{'written' if job.source else 'project'}-{job.name}.safetensors"


def _make(config: ContextConfig, sources: Sources, tokenizer: str, folder: Path, job: _Job) -> None:
    encoder, rng = _encoder(tokenizer), random.Random(f"{config.seed} {job.name}")
    found = defaultdict[str, list[list[list[int]]]](list)
    for task in _tasks(config, sources, job, rng):
        parts = _encoded(task, encoder, rng)
        if sum(map(len, parts)) <= config.row_tokens:
            found[task.kind].append(parts)
    arrays = {}
    for kind, examples in found.items():
        arrays[kind] = np.array([i for parts in examples for p in parts for i in p], np.uint16)
        lengths = np.array([list(map(len, parts)) for parts in examples])
        arrays[f"{kind}.ends"] = lengths.cumsum(1).astype(np.uint16)
    partial_file = _file(folder, job).with_suffix(".partial")
    save_file(arrays, partial_file)
    partial_file.replace(_file(folder, job))


def _tasks(
    config: ContextConfig, sources: Sources, job: _Job, rng: random.Random
) -> Iterator[Task]:
    if job.source.startswith(PROGRAMS):
        copies = near_copies_in(sources.data, sources.excluded)
        programs = read_programs(job.paths[0])
        yield from program_tasks(programs, job.source, lambda *pair: not copies.has(*pair), rng)
    elif job.source:
        if not sources.data:
            raise ContextorError(f"the mix names {job.source}, which needs --data")
        mix = {n: s for n, s in config.mix.items() if n not in KINDS and PROGRAMS not in n}
        makers = _dataset(config.model_copy(update={"mix": mix}).model_dump_json(), sources)
        count = config.mix[job.source].per_epoch * config.epochs
        shuffled = rng.sample(makers.makers[job.source], len(makers.makers[job.source]))
        yield from pair_tasks((shuffled[n % len(shuffled)](rng) for n in range(count)), job.source)
    else:
        shares = {kind: config.mix[kind].per_epoch for kind in KINDS if kind in config.mix}
        # Few projects have as many requests as they may give, and all have plenty of the rest.
        scale = config.most_from_a_project / shares.get(REQUESTS, max(shares.values()))
        scale *= 1 if sources.workspace else 0.25
        most = {kind: round(scale * share) for kind, share in shares.items()}
        most |= {REQUESTS: config.most_from_a_project} if REQUESTS in most else {}
        for task in project_tasks(_most_commented(job.paths, config.project_bytes), most, rng):
            yield task._replace(kind=DEV) if _is_dev(task, sources, job) else task


def _most_commented(paths: Sequence[Path], size: int) -> list[Path]:
    """As many as fit into that size, in their own order."""
    kept = set()
    texts = {path: source_of(path) for path in paths}
    for path in sorted(paths, key=lambda p: -texts[p].count("  # ") / (len(texts[p]) + 2000)):
        if texts[path] and (size := size - len(texts[path])) > 0:
            kept.add(path)
    return [path for path in paths if path in kept]


def is_held_out(path: Path, workspace: Path) -> bool:
    """An adapter is not trained on such a file, so that its gain can be measured."""
    return zlib.crc32(path.relative_to(workspace).as_posix().encode()) % _FILES_PER_DEV_FILE == 0


def _is_dev(task: Task, sources: Sources, job: _Job) -> bool:
    if sources.workspace:
        return is_held_out(Path(task.site.path), sources.workspace)
    return task.kind == REQUESTS and zlib.crc32(job.name.encode()) % _PROJECTS_PER_DEV_PROJECT == 0


def _encoded(task: Task, encoder: Encoder, rng: random.Random) -> list[list[int]]:
    """The sizes vary, so that serving may change them."""
    sizes = Sizes(
        above=rng.choice([600, 900, 1100, 1400]),
        below=rng.choice([0, 200, 300, 300, 400]),
        statements=rng.choice([0, 3, 4, 4, 4, 5, 5, 6]),
    )
    prompt, code = build_prompt(task.site, task.project, sizes), task.code
    if rng.random() < 0.3:
        above, code = without_imports(prompt.above, code)
        prompt = prompt._replace(above=above)
    review = encoder.review(code, prompt.comment) if prompt.comment else ([], [])
    return [encoder.file(prompt), encoder.request(prompt), encoder.answer(code), *review]


@cache
def _encoder(tokenizer: str) -> Encoder:
    return Encoder(tokenizer)


@cache
def _dataset(settings: str, sources: Sources) -> Dataset:
    assert sources.data
    return Dataset(ContextConfig.model_validate_json(settings), sources.data, sources.excluded)
