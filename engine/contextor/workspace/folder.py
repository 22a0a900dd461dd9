"""Keep one folder's index in step with its files and with the editor's unsaved text."""

from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from contextor.context.lines import plain_lines
from contextor.context.syntax import parse
from contextor.index.statements import statements_of
from contextor.sce.service import Sce
from contextor.workspace.files import LARGEST_FILE, is_own, python_files, source_of, stamp_of
from contextor.workspace.modules import absolute_names, names_of, with_packages
from contextor.workspace.outline import outline_of
from contextor.workspace.store import Module, Store

MOST_FILES = 20_000
_SCANNED_AT_ONCE = 100
_EMBEDDED_AT_ONCE = 24
_MOST_URGENT = 2000


class FolderIndex:
    """Work is done a short `step` at a time, so that a request never waits long."""

    def __init__(self, folder: Path, saved: Store, sce: Sce) -> None:
        self.folder, self.saved, self._sce = folder, saved, sce
        self.unsaved = Store(None)  # Never on disk, where another window would see it.
        self.version = 0  # Rises whenever a search may give something else.
        self.is_cut_short = False
        self.entry_count = 0  # The most files and folders that a scan has met.
        self._changed: deque[Path] = deque()
        self._urgent: set[str] = set()  # The modules to embed first.
        self._scan: Iterator[None] | None = None
        self.rescan()

    @property
    def is_scanning(self) -> bool:
        return self._scan is not None

    @property
    def unread_count(self) -> int:
        return len(self._changed)

    def close(self) -> None:
        self.saved.close()
        self.unsaved.close()

    def rescan(self) -> None:
        """One that is under way may have passed the change, so it starts again."""
        self._scan = self._scanned()

    def step(self) -> bool:
        """False if there was nothing to do. Every file's words come before any vector."""
        if self._scan:
            if len(list(islice(self._scan, _SCANNED_AT_ONCE))) < _SCANNED_AT_ONCE:
                self._scan = None
        elif self._changed:
            self._read(self._changed[0])
            self._changed.popleft()
        else:
            return self.embed(self.unsaved) or self._embed_urgent() or self.embed(self.saved)
        return True

    def note_change(self, path: Path) -> None:
        self._changed.appendleft(path)

    def refresh(self, path: Path) -> bool:
        """Whether the file had changed on disk."""
        has_changed = stamp_of(path) != self.saved.stamp(path)
        if has_changed:
            self._read(path)
        return has_changed

    def set_text(self, path: Path, text: str | None) -> None:
        """The editor's text for a file, or None once it is closed."""
        if not is_own(self.folder, path):
            return
        self.refresh(path)
        module = None
        if text is not None:
            text = "\n".join(plain_lines(text)) if len(text) <= LARGEST_FILE else ""
            module = self._module(path, text, "unsaved")
            self._urgent |= {*module.names, *module.imports}
            module = None if text == source_of(path) else module
        if module or self.unsaved.stamp(path):
            self.unsaved.replace(path, module)
            self.version += 1

    def embed(self, store: Store, among: Collection[int] | None = None) -> bool:
        entries = store.entries(store.unembedded(_EMBEDDED_AT_ONCE, among))
        if entries:
            excerpts = [entry.definition.excerpt for entry in entries.values()]
            store.add_vectors(list(entries), self._sce.definitions(excerpts))
            self.version += 1
        return bool(entries)

    def _embed_urgent(self) -> bool:
        if self._urgent and self.embed(
            self.saved, self.saved.defined_in(self._urgent, _MOST_URGENT)
        ):
            return True
        self._urgent.clear()
        return False

    def _scanned(self) -> Iterator[None]:
        gone, count, queued = self.saved.paths(), 0, set(self._changed)
        for number, path in enumerate(python_files(self.folder), 1):
            self.entry_count = max(self.entry_count, number)
            if path:
                if (count := count + 1) > MOST_FILES:
                    self.is_cut_short = True
                    break
                gone.discard(path)
                if stamp_of(path) != self.saved.stamp(path) and path not in queued:
                    self._changed.append(path)
            yield
        for path in gone:
            self.saved.replace(path, None)
            self.version += 1
            yield
        self.saved.load_vectors(self._sce.width)

    def _read(self, path: Path) -> None:
        stamp = stamp_of(path)
        if stamp != self.saved.stamp(path):  # Another window may have done it.
            module = self._module(path, source_of(path), stamp) if stamp else None
            self.saved.replace(path, module)
            self.version += 1

    def _module(self, path: Path, text: str, stamp: str) -> Module:
        definitions, imports = outline_of(root := parse(text))
        names = names_of(path, self.folder)
        imported = with_packages(absolute_names(imports, path, self.folder), names)
        return Module(stamp, names, imported, definitions, statements_of(root, text.split("\n")))
