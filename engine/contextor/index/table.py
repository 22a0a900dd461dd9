"""Statements in SQLite, with the list of those that have each term."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from contextor.index.statements import Statement, terms_of

TABLES = """
    CREATE TABLE IF NOT EXISTS statements
        (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, fields TEXT);
    CREATE INDEX IF NOT EXISTS statements_by_path ON statements (path);
    CREATE VIRTUAL TABLE IF NOT EXISTS statement_terms
        USING fts5(terms, content='', detail=none, columnsize=0, tokenize='ascii');
"""
# A term begins with the part that it is from.
OWN, BEFORE, FUNCTION = "o", "b", "f"
MOST_HOLDERS = 5000  # A term in more statements tells little, and ranking by it is slow.


class StatementTable:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db, self._data_version = database, 0
        self.holders = lru_cache(maxsize=512)(self._holders)
        self.count = lru_cache(maxsize=1)(self._count)

    def replace(self, path: Path, statements: Sequence[Statement]) -> None:
        """Within the caller's transaction."""
        run, key = self._db.execute, str(path)
        old = run("SELECT id, fields FROM statements WHERE path = ?", [key]).fetchall()
        self._db.executemany(  # A table without content has to be told what it held.
            "INSERT INTO statement_terms (statement_terms, rowid, terms) VALUES ('delete', ?, ?)",
            [(number, _terms(Statement(*json.loads(fields)))) for number, fields in old],
        )
        run("DELETE FROM statements WHERE path = ?", [key])
        for statement in {each.text: each for each in statements}.values():
            row = run("INSERT INTO statements VALUES (NULL, ?, ?)", [key, json.dumps(statement)])
            values = row.lastrowid, _terms(statement)
            run("INSERT INTO statement_terms (rowid, terms) VALUES (?, ?)", values)
        self._forget()

    def catch_up(self) -> None:
        """With what another process has written."""
        [(version,)] = self._db.execute("PRAGMA data_version")
        if version != self._data_version:
            self._data_version = version
            self._forget()

    def ids_in(self, paths: Collection[Path]) -> list[int]:
        select = "SELECT id FROM statements WHERE path IN (SELECT value FROM json_each(?))"
        return [number for (number,) in self._db.execute(select, [json.dumps([*map(str, paths)])])]

    def statements(self, ids: Sequence[int]) -> list[tuple[str, Statement]]:
        """Each with its file's path."""
        select = "SELECT path, fields FROM statements WHERE id IN (SELECT value FROM json_each(?))"
        rows = self._db.execute(select, [json.dumps(ids)])
        return [(path, Statement(*json.loads(fields))) for path, fields in rows]

    def _holders(self, term: str) -> NDArray[np.int64]:
        matching = "SELECT rowid FROM statement_terms WHERE statement_terms MATCH ? LIMIT ?"
        select = f"SELECT coalesce(group_concat(rowid, ' '), '') FROM ({matching})"
        [(ids,)] = self._db.execute(select, [f'"{term}"', MOST_HOLDERS])
        return np.fromstring(ids, np.int64, sep=" ")

    def _count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM statements").fetchone()[0])

    def _forget(self) -> None:
        self.holders.cache_clear()
        self.count.cache_clear()


def function_term(name: str) -> str:
    return FUNCTION + "".join(filter(str.isalnum, name))


def _terms(statement: Statement) -> str:
    code, comment, before = terms_of(statement.code, statement.comment, statement.before)
    parts = [*(OWN + term for term in code | comment), *(BEFORE + term for term in before)]
    return " ".join(sorted([*parts, function_term(statement.function)]))
