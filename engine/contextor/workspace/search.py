"""Find the workspace's definitions that are nearest to a comment and can be imported there."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from contextor.candidate import Origin
from contextor.checks.foreign import Foreign
from contextor.checks.risks import destroys_unasked
from contextor.context.callables import Definition
from contextor.context.request import Request
from contextor.sce.embedder import Vectors
from contextor.workspace.folder import FolderIndex
from contextor.workspace.index import Workspace
from contextor.workspace.modules import Importer, absolute_names, names_of
from contextor.workspace.store import Entry, Store

_BY_SIGNS = 200
_BY_WORDS = 12
_IMPORTED = 300
_EXAMINED = 40
_IMPORTED_BONUS = 0.08


class Hit(NamedTuple):
    definition: Definition
    similarity: float
    origin: Origin
    foreign: Foreign
    is_imported: bool  # The file uses that module already.


class _Found(NamedTuple):
    entry: Entry
    similarity: float
    is_imported: bool
    folder: Path


class WorkspaceSearch:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._importers: tuple[object, set[Path]] = None, set()

    def nearest(
        self,
        request: Request,
        vector: Vectors,
        terms: Collection[str],
        is_usable: Callable[[Definition, float], bool],
        count: int,
    ) -> list[Hit]:
        """From other files than the request's, as they are now."""
        search = partial(_search, vector=vector, terms=terms)
        for _ in range(2):
            hits = list(islice(self._importable(request, search, is_usable), count))
            version = self._workspace.version
            self._workspace.refresh({hit.origin.path for hit in hits})
            if version == self._workspace.version and not self._workspace.has_new_index:
                return hits
            self._workspace.catch_up(request.path)
        return []

    def named(self, request: Request, name: str) -> Hit | None:
        """The function or class of that name, if there is no doubt which one is meant."""

        def is_it(definition: Definition, _: float) -> bool:
            is_harmless = not destroys_unasked(definition, request.comment.text)
            return definition.name == name and not definition.owner and is_harmless

        hits = list(islice(self._importable(request, partial(_named, name=name), is_it), 2))
        is_clear = len(hits) == 1 or [hit.is_imported for hit in hits] == [True, False]
        return hits[0] if is_clear else None

    def _importable(
        self,
        request: Request,
        search: Callable[[FolderIndex, Store, set[str]], list[_Found]],
        is_usable: Callable[[Definition, float], bool],
    ) -> Iterator[Hit]:
        imports = [imported.target for imported in request.scope.imports]
        found: list[_Found] = []
        for index in list(self._workspace.indexes.values()):
            with self._workspace.guarded(index):
                modules = _modules(imports, request.path, index.folder)
                edited = index.unsaved.paths()
                found += search(index, index.unsaved, modules)
                saved = search(index, index.saved, modules)
                found += (each for each in saved if each.entry.path not in edited)
        found.sort(key=lambda f: (-f.similarity - _IMPORTED_BONUS * f.is_imported, f.entry))
        importer, seen = Importer(request.path, imports, list(self._workspace.indexes)), set()
        for (path, definition), similarity, is_imported, folder in found:
            if path == request.path or (path, definition) in seen:  # Folders may be nested.
                continue
            seen.add((path, definition))
            if not is_usable(definition, similarity):
                continue
            is_circular = self._would_be_circular(request.path, path)
            if (names := importer.spellings(path)) and (is_imported or not is_circular):
                name = definition.owner or definition.name
                foreign = Foreign(name, names, self._is_passed_on(name, path, folder), is_circular)
                origin = Origin(path, path.relative_to(folder).as_posix(), _signature(definition))
                yield Hit(definition, similarity, origin, foreign, is_imported)

    def _is_passed_on(self, name: str, path: Path, folder: Path) -> bool:
        """Whether the file's package imports that name from it."""
        if index := self._workspace.indexes.get(folder):
            with self._workspace.guarded(index):
                imports = index.saved.imports_of(path.with_name("__init__.py"))
                return any(f"{module}.{name}" in imports for module in names_of(path, folder))
        return False

    def _would_be_circular(self, asking: Path | None, path: Path) -> bool:
        """Importing a file also runs its packages, but for those that are running already."""
        if not asking:
            return False
        if self._importers[0] != (key := (asking, self._workspace.version)):
            self._importers = key, self._importers_of(asking)
        packages = (p / "__init__.py" for p in path.parents if not asking.is_relative_to(p))
        return not self._importers[1].isdisjoint([path, *packages])

    def _importers_of(self, path: Path) -> set[Path]:
        paths: set[Path] = set()
        for index in list(self._workspace.indexes.values()):
            with self._workspace.guarded(index):
                names = set(names_of(path, index.folder))
                for store in (index.saved, index.unsaved):
                    reached = store.importers(names)
                    names |= {name for name, _ in reached}
                    paths |= {importer for _, importer in reached}
        return paths


def _signature(definition: Definition) -> str:
    keyword = (
        "class"
        if definition.result == "instance"
        else "async def"
        if definition.is_async
        else "def"
    )
    summary = definition.excerpt.summary[:70]
    header = " ".join(f"{keyword} {definition.name}{definition.parameters}".split())[:150]
    return f"{header}:" + (summary and f' """{summary}"""')


def _modules(imports: Collection[str], path: Path | None, folder: Path) -> set[str]:
    """What is imported may be a module, or a name in one."""
    names = absolute_names(imports, path, folder) if path else imports
    return {module for name in names for module in (name, name.rpartition(".")[0])}


def _named(index: FolderIndex, store: Store, modules: set[str], name: str) -> list[_Found]:
    entries = store.entries(store.named(name, _EXAMINED))
    imported = set(store.defined_in(modules, _IMPORTED)) if entries else set()
    return [_Found(entry, 0, n in imported, index.folder) for n, entry in entries.items()]


def _search(
    index: FolderIndex, store: Store, modules: set[str], vector: Vectors, terms: Collection[str]
) -> list[_Found]:
    by_words, imported = store.matching(terms, _BY_WORDS), set(store.defined_in(modules, _IMPORTED))
    index.embed(store, by_words)  # Words answer first, while the vectors fill in.
    similarities = store.similarities(
        {*by_words, *imported, *store.near(vector, _BY_SIGNS)}, vector
    )
    best = sorted(similarities, key=lambda n: -similarities[n] - _IMPORTED_BONUS * (n in imported))
    entries = store.entries({*best[:_EXAMINED], *similarities.keys() & by_words})
    return [
        _Found(entry, similarities[n], n in imported, index.folder) for n, entry in entries.items()
    ]
