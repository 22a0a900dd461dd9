"""Decide which files of a folder are the user's own Python, and read them."""

import os
import re
import stat
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

LARGEST_FILE = 1_000_000
_FOREIGN_FOLDERS = ("site-packages", "dist-packages", "node_modules", "__pycache__")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class _Rules(NamedTuple):
    folder: Path
    patterns: GitIgnoreSpec


def python_files(folder: Path) -> Iterator[Path | None]:
    """With a None for each folder that is entered, so that a caller can pause in any tree."""
    pending = [(folder, _outer_rules(folder))]
    while pending:
        here, rules = pending.pop()
        yield None
        rules = rules + _rules_in(here)
        with suppress(OSError):
            for entry in sorted(os.scandir(here), key=lambda entry: entry.name):
                if entry.is_dir(follow_symlinks=False):
                    if _is_own_folder(here / entry.name, rules):
                        pending.append((here / entry.name, rules))
                elif entry.name.endswith(".py") and _is_own_file(here / entry.name, rules):
                    yield here / entry.name


def is_own(folder: Path, path: Path) -> bool:
    """Whether `python_files` gives `path`, or would once it is saved."""
    if not path.is_relative_to(folder) or path.suffix != ".py" or ".." in path.parts:
        return False
    here, rules = folder, _outer_rules(folder) + _rules_in(folder)
    for part in path.relative_to(folder).parts[:-1]:
        here /= part
        if os.path.islink(here) or not _is_own_folder(here, rules):
            return False
        rules = rules + _rules_in(here)
    return _is_own_file(path, rules)


def stamp_of(path: Path) -> str:
    """Changes when the file does. Empty for anything but a plain file of a size that we read."""
    try:
        status = path.lstat()
    except OSError:
        return ""
    is_readable = stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST_FILE
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}" if is_readable else ""


def source_of(path: Path) -> str:
    """Empty if it can't be read or decoded."""
    with suppress(OSError, SyntaxError, UnicodeError, LookupError), tokenize.open(path) as stream:
        return stream.read(LARGEST_FILE)
    return ""


def _is_own_folder(path: Path, rules: list[_Rules]) -> bool:
    if not path.name.isprintable() or path.name[0] == "." or path.name in _FOREIGN_FOLDERS:
        return False
    is_environment = any(os.path.exists(path / mark) for mark in _ENVIRONMENT_MARKS)
    return not is_environment and not _is_ignored(path, rules, "/")


def _is_own_file(path: Path, rules: list[_Rules]) -> bool:
    return path.stem.isidentifier() and not os.path.islink(path) and not _is_ignored(path, rules)


def _is_ignored(path: Path, rules: list[_Rules], suffix: str = "") -> bool:
    """The innermost file that has a say decides."""
    for folder, patterns in reversed(rules):
        verdict = patterns.check_file(path.relative_to(folder).as_posix() + suffix).include
        if verdict is not None:
            return verdict
    return False


def _rules_in(folder: Path) -> list[_Rules]:
    rules = []
    for path in filter(stamp_of, [folder / ".git" / "info" / "exclude", folder / ".gitignore"]):
        with suppress(OSError):
            rules.append(_Rules(folder, _patterns(path.read_text("utf-8-sig", "replace"))))
    return rules


@lru_cache(maxsize=64)  # A small folder is scanned before every request.
def _patterns(text: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(filter(_is_pattern, text.splitlines()))


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line, where the library would refuse the whole file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _outer_rules(folder: Path) -> list[_Rules]:
    """From the top of the repository down, unless they ignore the folder that the user opened."""
    chain = [folder, *folder.parents]
    top = next((n for n, outer in enumerate(chain) if os.path.exists(outer / ".git")), 0)
    rules = [rule for outer in reversed(chain[1 : top + 1]) for rule in _rules_in(outer)]
    return [] if _is_ignored(folder, rules, "/") else rules
