"""The indexes of all the workspace's folders. Call it from one thread only."""

import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from contextor.devices import Notify
from contextor.sce.service import Sce
from contextor.workspace.cache import cache_file
from contextor.workspace.files import is_own
from contextor.workspace.folder import MOST_FILES, FolderIndex
from contextor.workspace.store import Store

_log = logging.getLogger(__name__)
_FIRST_WAIT_SECONDS = 2.0  # For a new folder, so that a small one is whole at the first request.
_WAIT_SECONDS = 0.3
_FEW_FILES, _FEW_DEFINITIONS = 20, 100
_RESCAN_SECONDS = 30
_FEW_ENTRIES = 60  # A folder this small is scanned before every request.


class Backlog(NamedTuple):
    files: int
    definitions: int


class Workspace:
    def __init__(self, sce: Sce, notify: Notify) -> None:
        self._sce, self._notify = sce, notify
        self.indexes: dict[Path, FolderIndex] = {}
        self._texts: dict[Path, str] = {}  # Of the open files.
        self._edited: set[Path] = set()
        self._failures: dict[Path, int] = {}
        self.has_new_index = False  # One that no request has waited for yet.
        self._reported: set[Path] = set()
        self._openings, self._scanned_at = 0, time.monotonic()

    @property
    def version(self) -> tuple[int, ...]:
        """Differs whenever a search may give something else."""
        return self._openings, *(index.version for index in self.indexes.values())

    def set_folders(self, folders: Iterable[Path]) -> None:
        wanted = list(dict.fromkeys(folders))
        for folder in self.indexes.keys() - wanted:
            self.indexes.pop(folder).close()
            self._openings += 1
        for folder in wanted:
            if folder not in self.indexes:
                self._open(folder)

    def opened(self, path: Path, text: str) -> None:
        self._texts[path] = text
        self._take_text(path)

    def edited(self, path: Path, text: str) -> None:
        """Costs nothing until a request comes from another file."""
        self._texts[path] = text
        self._edited.add(path)

    def closed(self, path: Path) -> None:
        self._texts.pop(path, None)
        self._take_text(path)

    def changed_on_disk(self, paths: Sequence[Path]) -> None:
        """Anything but a few modules, such as a folder or a .gitignore, is cause for a scan."""
        for index in self.indexes.values():
            inside = [path for path in paths if path.is_relative_to(index.folder)]
            if len(inside) > _FEW_FILES or any(path.suffix != ".py" for path in inside):
                index.rescan()
            for path in inside[:_FEW_FILES]:
                if is_own(index.folder, path):
                    index.note_change(path)

    def step(self) -> bool:
        """A little of the work. False if there was none."""
        behind_first = sorted(self.indexes.values(), key=_is_read)
        return any(map(self._step, behind_first))

    def backlog(self) -> Backlog:
        files = definitions = 0
        for index in list(self.indexes.values()):
            with self.guarded(index):
                files += index.unread_count
                definitions += index.saved.unembedded_count()
        return Backlog(files, definitions)

    def catch_up(self, asking: Path | None) -> None:
        """Before a request: take in recent changes, but never wait for a large backlog."""
        for path in self._edited - {asking}:
            self._take_text(path)
        is_new, self.has_new_index = self.has_new_index, False
        deadline = time.monotonic() + (_FIRST_WAIT_SECONDS if is_new else _WAIT_SECONDS)
        for index in list(self.indexes.values()):
            with self.guarded(index):
                if index.entry_count <= _FEW_ENTRIES and not index.is_scanning:
                    index.rescan()
                while time.monotonic() < deadline and index.embed(index.unsaved):
                    pass
                while time.monotonic() < deadline and (is_new or _is_close(index)) and index.step():
                    pass
        if self.has_new_index:  # A cache turned out to be damaged.
            self.catch_up(asking)

    def after_request(self) -> None:
        """Not every editor reports changes on disk."""
        if time.monotonic() - self._scanned_at > _RESCAN_SECONDS:
            self._scanned_at = time.monotonic()
            for index in self.indexes.values():
                index.rescan()

    def refresh(self, paths: Iterable[Path]) -> None:
        """Reads any of these that changed on disk with no word from the editor."""
        for path in paths:
            for index in list(self.indexes.values()):
                with self.guarded(index):
                    # It may have been moved, or be one of many that changed.
                    if index.saved.stamp(path) and index.refresh(path):
                        index.rescan()

    def rebuild(self) -> None:
        """After damage that can't be traced to one index."""
        for index in list(self.indexes.values()):
            self._rebuild(index)

    @contextmanager
    def guarded(self, index: FolderIndex) -> Iterator[None]:
        """Damage shows as any kind of error. The index is rebuilt, and the work at hand goes on."""
        try:
            yield
        except Exception as error:
            if _is_busy(error):  # Another window is writing. The scan finds what was missed.
                index.rescan()
                return
            _log.warning("rebuilding the index of %s: %r", index.folder, error)
            self._rebuild(index)

    def _rebuild(self, index: FolderIndex) -> None:
        index.close()
        self._failures[index.folder] = self._failures.get(index.folder, 0) + 1
        self._open(index.folder)

    def _step(self, index: FolderIndex) -> bool:
        with self.guarded(index):
            if index.is_cut_short and index.folder not in self._reported:
                self._reported.add(index.folder)
                self._notify(f"only {MOST_FILES:,} of the files in {index.folder} are searched")
            return index.step()
        return True

    def _take_text(self, path: Path) -> None:
        self._edited.discard(path)
        for index in list(self.indexes.values()):
            with self.guarded(index):
                index.set_text(path, self._texts.get(path))

    def _open(self, folder: Path) -> None:
        self._openings += 1
        if self._failures.get(folder, 0) > 2:  # It failed in memory too.
            del self.indexes[folder]
            self._notify(f"{folder} can't be indexed, so it is not searched")
            return
        self.indexes[folder] = FolderIndex(folder, self._store(folder), self._sce)
        self.has_new_index = True
        self._edited |= self._texts.keys()

    def _store(self, folder: Path) -> Store:
        while (failures := self._failures.get(folder, 0)) < 2:
            try:
                return Store(cache_file(folder, self._sce.fingerprint, is_damaged=failures > 0))
            except (sqlite3.Error, OSError) as error:
                if _is_busy(error):
                    return Store(None)
                self._failures[folder] = failures + 1
        self._notify(f"the index of {folder} can't be cached, so it is rebuilt at each start")
        return Store(None)


def _is_read(index: FolderIndex) -> bool:
    return not index.is_scanning and not index.unread_count


def _is_close(index: FolderIndex) -> bool:
    if index.is_scanning:
        return index.entry_count <= _FEW_ENTRIES
    if index.unread_count > _FEW_FILES:
        return False
    return (
        bool(index.unread_count) or len(index.saved.unembedded(_FEW_DEFINITIONS)) < _FEW_DEFINITIONS
    )


def _is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
