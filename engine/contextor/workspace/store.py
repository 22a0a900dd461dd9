"""One folder's definitions in SQLite, with their words and vectors; and its statements."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from contextor.context.callables import Definition, Excerpt
from contextor.index.statements import Statement
from contextor.index.table import TABLES, StatementTable
from contextor.retrieval.terms import definition_terms, name_terms
from contextor.sce.embedder import Vectors
from contextor.workspace.signs import SignTable

# Raise it when the tables, or what goes into them, change.
VERSION = 2
_TABLES = """
    CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT);
    CREATE TABLE IF NOT EXISTS names (path TEXT, module TEXT);
    CREATE TABLE IF NOT EXISTS imports (path TEXT, module TEXT);
    CREATE TABLE IF NOT EXISTS definitions
        (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, fields TEXT);
    CREATE TABLE IF NOT EXISTS unembedded (id INTEGER PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS vectors
        (turn INTEGER PRIMARY KEY AUTOINCREMENT, id INTEGER UNIQUE, vector BLOB);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(name, rest);
    CREATE INDEX IF NOT EXISTS names_by_path ON names (path);
    CREATE INDEX IF NOT EXISTS names_by_module ON names (module);
    CREATE INDEX IF NOT EXISTS imports_by_path ON imports (path);
    CREATE INDEX IF NOT EXISTS imports_by_module ON imports (module);
    CREATE INDEX IF NOT EXISTS definitions_by_path ON definitions (path);
"""
_EACH = "(SELECT value FROM json_each(?))"
_COMMON_TERM = 600  # A term in more definitions tells little, and ranking by it is slow.


class Module(NamedTuple):
    stamp: str
    names: Sequence[str]
    imports: Sequence[str]
    definitions: Sequence[Definition]
    statements: Sequence[Statement]


class Entry(NamedTuple):
    path: Path
    definition: Definition


class Store:
    """Several processes may share one file. An id is never used twice."""

    def __init__(self, file: Path | None) -> None:
        self._db = sqlite3.connect(file or ":memory:", timeout=2, isolation_level="IMMEDIATE")
        try:
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            self._db.executescript(f"BEGIN IMMEDIATE; {_TABLES} {TABLES} COMMIT")
        except sqlite3.Error:
            self._db.close()
            raise
        self._signs, self._last_turn = SignTable(), 0
        self.statements = StatementTable(self._db)

    def close(self) -> None:
        self._db.close()

    def paths(self) -> set[Path]:
        return {Path(path) for (path,) in self._db.execute("SELECT path FROM files")}

    def stamp(self, path: Path) -> str:
        row = self._db.execute("SELECT stamp FROM files WHERE path = ?", [str(path)]).fetchone()
        return row[0] if row else ""

    def replace(self, path: Path, module: Module | None) -> None:
        """A definition that is as it was keeps its vector."""
        key, run = str(path), self._db.execute
        with self._db:
            for table in ("files", "names", "imports"):
                run(f"DELETE FROM {table} WHERE path = ?", [key])
            self.statements.replace(path, module.statements if module else ())
            old = dict(run("SELECT fields, id FROM definitions WHERE path = ?", [key]))
            if module:
                run("INSERT INTO files VALUES (?, ?)", [key, module.stamp])
                for table, names in (("names", module.names), ("imports", module.imports)):
                    run(f"INSERT INTO {table} SELECT ?, * FROM {_EACH}", [key, json.dumps(names)])
                for definition in module.definitions:
                    if not old.pop(fields := json.dumps(definition), None):
                        self._add(path, definition, fields)
            for table in ("definitions", "unembedded", "vectors", "terms") if old else ():
                column = "rowid" if table == "terms" else "id"
                run(f"DELETE FROM {table} WHERE {column} IN {_EACH}", [_listed(old.values())])

    def unembedded(self, limit: int, among: Collection[int] | None = None) -> list[int]:
        where, values = ("", []) if among is None else (f"WHERE id IN {_EACH}", [_listed(among)])
        return self._ids(f"SELECT id FROM unembedded {where} LIMIT ?", *values, limit)

    def unembedded_count(self) -> int:
        return self._ids("SELECT count(*) FROM unembedded")[0]

    def add_vectors(self, ids: Sequence[int], vectors: Vectors) -> None:
        """As int8, each scaled to its own largest part."""
        rounded = (127 * vectors / np.abs(vectors).max(1, keepdims=True)).round().astype(np.int8)
        with self._db:
            for number, row in zip(ids, rounded, strict=True):
                if self._db.execute("DELETE FROM unembedded WHERE id = ?", [number]).rowcount:
                    self._db.execute(
                        "INSERT INTO vectors VALUES (NULL, ?, ?)", [number, bytes(row)]
                    )

    def entries(self, ids: Collection[int]) -> dict[int, Entry]:
        query = f"SELECT id, path, fields FROM definitions WHERE id IN {_EACH}"
        rows = self._db.execute(query, [_listed(ids)])
        return {number: Entry(Path(path), _definition(fields)) for number, path, fields in rows}

    def similarities(self, ids: Collection[int], query: Vectors) -> dict[int, float]:
        """Of those that have a vector."""
        select = f"SELECT id, vector FROM vectors WHERE id IN {_EACH}"
        rows = self._db.execute(select, [_listed(ids)]).fetchall()
        vectors = _stacked([vector for _, vector in rows], len(query)).astype(np.float32)
        cosines = (vectors * query).sum(1) / np.linalg.norm(vectors, axis=1)
        return dict(zip((number for number, _ in rows), cosines.tolist(), strict=True))

    def near(self, query: Vectors, count: int) -> list[int]:
        """Roughly the nearest, for `similarities` to put in order."""
        self.load_vectors(len(query))
        return self._signs.nearest(query, count)

    def load_vectors(self, width: int) -> None:
        """Those that this or another process has added since the last time."""
        select = "SELECT turn, id, vector FROM vectors WHERE turn > ? ORDER BY turn"
        cursor = self._db.execute(select, [self._last_turn])
        while rows := cursor.fetchmany(8192):
            turns, ids, vectors = zip(*rows, strict=True)
            self._signs.add(ids, _stacked(vectors, width))
            self._last_turn = turns[-1]

    def matching(self, terms: Iterable[str], count: int) -> list[int]:
        """By BM25, in which a word of the name counts most."""
        having = "SELECT count(*) FROM (SELECT 1 FROM terms WHERE terms MATCH ? LIMIT ?)"
        phrases = []
        for term in sorted(filter(str.isalnum, terms)):
            forms = (f'"{term}"', f'name:"{term}"')
            rare = (f for f in forms if self._ids(having, f, _COMMON_TERM)[0] < _COMMON_TERM)
            phrases.append(next(rare, ""))
        query = " OR ".join(filter(None, phrases))
        select = "SELECT rowid FROM terms WHERE terms MATCH ? ORDER BY bm25(terms, 5, 1) LIMIT ?"
        return self._ids(select, query, count) if query else []

    def named(self, name: str, limit: int) -> list[int]:
        words = " ".join(filter(str.isalnum, name_terms(name)))
        matching = "SELECT rowid FROM terms WHERE terms MATCH ?"
        select = f"SELECT id FROM definitions WHERE id IN ({matching}) AND instr(fields, ?) LIMIT ?"
        return self._ids(select, f'name:"{words}"', json.dumps(name), limit) if words else []

    def defined_in(self, modules: Collection[str], limit: int) -> list[int]:
        paths = f"SELECT path FROM names WHERE module IN {_EACH}"
        select = f"SELECT id FROM definitions WHERE path IN ({paths}) LIMIT ?"
        return self._ids(select, _listed(modules), limit)

    def imports_of(self, path: Path) -> set[str]:
        rows = self._db.execute("SELECT module FROM imports WHERE path = ?", [str(path)])
        return {module for (module,) in rows}

    def importers(self, modules: Collection[str]) -> list[tuple[str, Path]]:
        """The files that import one of these, however indirectly, under each of their names."""
        select = f"""
            WITH RECURSIVE reached (path) AS (
                SELECT path FROM imports WHERE module IN {_EACH}
                UNION SELECT imports.path FROM reached
                JOIN names ON names.path = reached.path JOIN imports USING (module)
            ) SELECT module, path FROM reached JOIN names USING (path)"""
        return [(name, Path(path)) for name, path in self._db.execute(select, [_listed(modules)])]

    def _add(self, path: Path, definition: Definition, fields: str) -> None:
        run = self._db.execute
        number = run("INSERT INTO definitions VALUES (NULL, ?, ?)", [str(path), fields]).lastrowid
        run("INSERT INTO unembedded VALUES (?)", [number])
        name, rest = map(" ".join, definition_terms(definition))
        run("INSERT INTO terms (rowid, name, rest) VALUES (?, ?, ?)", [number, name, rest])

    def _ids(self, select: str, *values: object) -> list[int]:
        return [number for (number,) in self._db.execute(select, values)]


def _listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def _definition(fields: str) -> Definition:
    *plain, excerpt = json.loads(fields)
    return Definition._make([*plain, Excerpt(*excerpt)])


def _stacked(rows: Sequence[bytes], width: int) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), width)
