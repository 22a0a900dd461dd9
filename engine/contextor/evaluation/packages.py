"""Read docstrings and comments from the standard library and from `DATA/packages`."""

import random
import re
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from contextor.context.callables import Excerpt
from contextor.context.comment import Comment, comment_at
from contextor.context.lines import plain_lines
from contextor.context.syntax import parse
from contextor.errors import ContextorError
from contextor.workspace.files import source_of
from contextor.workspace.outline import outline_of

STANDARD_LIBRARY = "the standard library"
HELD_OUT = {
    "dev": ("geopandas", "poetry", "pypdf", "sanic", "seaborn"),
    "test": (
        *("beets", "bokeh", "cookiecutter", "falcon", "jira"),
        *("nilearn", "optuna", "streamlit", "trimesh"),
    ),
}
_PERMISSIVE = re.compile(r"\b(MIT|BSD|Apache|PSF|ISC|HPND)\b")
_COPYLEFT = re.compile(r"\b([AL]?GPL|MPL|EPL)")
_FOREIGN, _TESTS = "_?vendor(ed)?|externals?|extern|site-packages", "tests?|testing|idle_test"


class Package(NamedTuple):
    name: str
    files: list[Path]  # In a fixed, shuffled order, so that the first few are a fair sample.


class FoundComment(NamedTuple):
    comment: Comment
    file_text: str


def read_packages(data: Path, split: str, with_tests: bool = False) -> list[Package]:
    """`split` is train, dev or test. Training takes only permissive licences."""
    folder, held_out = data / "packages", {name for names in HELD_OUT.values() for name in names}
    packages = []
    for found in sorted(distributions(path=[str(folder)]), key=lambda found: found.name.lower()):
        name = found.name.lower()
        if name in HELD_OUT.get(split, ()) or (
            split == "train" and name not in held_out and _is_permissive(found)
        ):
            files = [Path(file) for file in found.files or ()]
            packages.append(_package(name, folder, files, with_tests))
    if not packages:
        raise ContextorError(
            f"{folder} has no {split} packages: docs/training.md says how to fill it"
        )
    if split == "train":
        library = Path(sysconfig.get_path("stdlib"))
        files = [path.relative_to(library) for path in library.rglob("*.py")]
        packages.append(_package(STANDARD_LIBRARY, library, files, with_tests=False))
    return packages


def documented(package: Package, count: int | None) -> list[Excerpt]:
    """Definitions with a summary of at least three words, no summary or code twice."""
    return list(islice(_documented(package), count))


def comments_in(package: Package) -> Iterator[FoundComment]:
    """Whole-line comments. A run of lines is one."""
    for text in map(source_of, package.files):
        lines, after = plain_lines(text), 0
        for number, line in enumerate(lines):
            is_new = number >= after and line.lstrip().startswith("#")
            if is_new and (comment := comment_at(lines, number)):
                after = comment.last_line + 1
                yield FoundComment(comment, text)


def _documented(package: Package) -> Iterator[Excerpt]:
    seen: set[str] = set()
    for path in package.files:
        for definition in outline_of(parse(source_of(path))).definitions:
            code, summary = definition.excerpt
            if len(re.findall(r"[A-Za-z]{2,}", summary)) >= 3 and seen.isdisjoint((code, summary)):
                seen |= {code, summary}
                yield definition.excerpt


def _package(name: str, folder: Path, files: list[Path], with_tests: bool) -> Package:
    left_out = _FOREIGN if with_tests else f"{_FOREIGN}|{_TESTS}"
    own = sorted(
        folder / file
        for file in files
        if file.suffix == ".py" and not any(re.fullmatch(left_out, part) for part in file.parts)
    )
    random.Random(name).shuffle(own)
    return Package(name, own)


def _is_permissive(found: Distribution) -> bool:
    fields = ("License-Expression", "License", "Classifier")
    stated = " ".join(v[:100] for field in fields for v in found.metadata.get_all(field) or ())
    return bool(_PERMISSIVE.search(stated)) and not _COPYLEFT.search(stated)
