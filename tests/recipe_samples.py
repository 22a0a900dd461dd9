"""The sample values, as source code, and the sample files that recipes are run on."""

import itertools
import random
from collections.abc import Iterator

from contextor.recipes.corpus import Recipe, fill

MAX_ATTEMPTS = 80
JSON = '{"a": 1, "name": "Ann", "id": 1, "key0": 1, "key1": 2, "items": [], "results": []}'
CSV = "a,name,date,key0,key1,key2\n1,Ann,2024-03-09,1,2,3\n2,Bob,2024-04-01,4,5,6\n"
FILES = {
    "notes.txt": "some text\nmore text 12\nlast line\n",
    "numbers.txt": "3\n1\n2\n",
    "data.csv": CSV,
    "data.json": JSON,
    "config.ini": "[a]\nb = 1\n",
    "config.toml": "a = 1\n",
    "data/notes.txt": "some text\n",
    "data/data.csv": CSV,
}

# What a key, column or attribute may hold, over three rows.
_COLUMNS = (
    "[3, 1, 2]",
    "['some text', 'b', 'a']",
    "[datetime.datetime(2024, month, 9) for month in (3, 1, 2)]",
    "[[1, 2], [3, 4], [5, 6]]",
    "[dict.fromkeys(KEYS, n) for n in (3, 1, 2)]",
    "['2024-03-09', '2024-01-09', '2024-02-09']",
    "['3', '1', '2']",
    "[True, False, True]",
)
_DATABASE = "database(KEYS)"
# In these, ROWS stands for three dicts that have the recipe's keys, and KEYS for those keys.
_VALUES = {
    "str": ("'some text'", "'12'", "'a'", "'2024-03-09'", repr(JSON), "'notes.txt'", "'a=1'"),
    "bytes": ("b'abcd'", repr(JSON.encode())),
    "file": ("'notes.txt'", "'data.csv'", "'data.json'", "'new.txt'", "'numbers.txt'"),
    "folder": ("'data'", "'new'", "'empty'"),
    "url": ("'https://example.com/a/b.txt?a=1'",),
    "int": ("2", "1", "12"),
    "float": ("2.5", "0.5"),
    "bool": ("True", "False"),
    "any": ("2", "'a'", "[3, 1, 2]", "{'a': 1}", "None"),
    "list": ("[3, 1, 2]", "['b', 'a', 'some text']"),
    "numbers": ("[3, 1, 2]", "[0.5, 0.25, 0.25]"),
    "strings": ("['b', 'a', 'some text']", "['3', '1', '2']", "['notes.txt', 'data.csv']"),
    "records": ("ROWS",),
    "objects": ("[record(row) for row in ROWS]",),
    "pairs": ("[('a', 2), ('b', 1)]", "[(1, 2), (3, 4)]", "[('a', 'b'), ('b', 'c')]"),
    "nested": ("[[1, 2, 3], [4, 5, 6], [7, 8, 10]]", "[['a', 'b'], ['c', 'd']]"),
    "dict": ("ROWS[0]",),
    "counts": ("dict.fromkeys(KEYS, 2) | {'b': 1}",),
    "set": ("{1, 2, 3}", "{'a', 'b'}"),
    "tuple": ("(1, 2)", "(1, 2, 3)", "('a', 'b')"),
    "counter": ("collections.Counter('aab')",),
    "deque": ("collections.deque([3, 1, 2])",),
    "object": ("record(ROWS[0])",),
    "function": ("function", "coroutine_function"),
    "path": ("Path('notes.txt')", "Path('data')", "Path('new')", "Path('data.json')"),
    "handle": (
        "open('notes.txt', 'r+')",
        "open('data.json', 'r+')",
        "open('data.csv', 'r+')",
        "open('notes.txt', 'rb+')",
    ),
    "date": ("datetime.date(2024, 3, 9)", "datetime.date(2025, 1, 2)"),
    "datetime": (
        "datetime.datetime(2024, 3, 9, 14, 30)",
        "datetime.datetime(2025, 1, 2, tzinfo=datetime.UTC)",
    ),
    "timedelta": ("datetime.timedelta(hours=30)",),
    "dataframe": (
        "pd.DataFrame(ROWS)",
        "pd.DataFrame(ROWS, index=pd.date_range('2024-03-09', periods=3))",
    ),
    "series": (
        "pd.Series([3, 1, 2])",
        "pd.Series(['some text', 'b', 'a'])",
        "pd.Series(pd.date_range('2024-03-09', periods=3))",
        "pd.Series([3, 1, 2], index=pd.date_range('2024-03-09', periods=3))",
    ),
    "array": ("np.array([3.0, 1.0, 2.0])", "np.array([3, 1, 2, 0, 5, 4])", "np.array([1, 0])"),
    "matrix": ("np.array([[1., 2., 3.], [4., 5., 6.], [7., 8., 10.]])", "np.eye(2, dtype=int)"),
    "axes": ("plt.gca()",),
    "response": ("requests.get('https://example.com/a')",),
    "connection": (_DATABASE,),
    "cursor": (f"{_DATABASE}.execute('SELECT * FROM a')",),
    "parser": ("argparse.ArgumentParser()",),
    "logger": ("logging.Logger('sample')",),
}
_LITERALS = {
    "K": ("key{}",),
    "T": ("name{}",),
    "S": ("a", "notes.txt", "data.csv", "data.json", "data"),
    "N": ("2", "1", "3"),
}


def sample_sets(recipe: Recipe) -> Iterator[tuple[dict[str, str], str]]:
    """Yield text for the recipe's literal slots, with code that binds its variables."""
    options = {
        name: _VALUES[slot.type]
        if name[0] == "V"
        else slot.choices[:1] or [text.format(name[1]) for text in _LITERALS[name[0]]]
        for name, slot in recipe.slots.items()
    }
    members = [name for name in recipe.slots if name[0] == "K"]
    members += [member for slot in recipe.slots.values() for member in slot.members]
    has_rows = any("ROWS" in values[0] for values in options.values())
    if has_rows:
        options |= {f".{member}": _COLUMNS for member in members or ["a"]}
    for picks in _combinations([len(values) for values in options.values()]):
        chosen = {name: options[name][pick] for name, pick in zip(options, picks, strict=True)}
        literals = {name: text for name, text in chosen.items() if name[0] in _LITERALS}
        columns = {fill(name[1:], literals): v for name, v in chosen.items() if name[0] == "."}
        columns = {"a": next(iter(columns.values()), "")} | columns
        rows = "rows({" + ", ".join(f"{key!r}: {v}" for key, v in columns.items()) + "})"
        keys = list(dict.fromkeys(["a", *(fill(member, literals) for member in members)]))
        bindings = "\n".join(f"{name} = {v}" for name, v in chosen.items() if name[0] == "V")
        yield literals, bindings.replace("ROWS", rows).replace("KEYS", repr(keys))


def _combinations(sizes: list[int]) -> Iterator[tuple[int, ...]]:
    """Pick one option per slot: the usual ones, then one change at a time, then mixtures."""
    rng = random.Random(0)
    candidates = itertools.chain(
        [(0,) * len(sizes)],
        (
            tuple(pick * (slot == changed) for slot in range(len(sizes)))
            for pick in range(1, max(sizes, default=0))
            for changed, size in enumerate(sizes)
            if pick < size
        ),
        (tuple(min(pick, size - 1) for size in sizes) for pick in range(len(_COLUMNS))),
        (tuple(min(map(rng.randrange, (n, n))) for n in sizes) for _ in range(5 * MAX_ATTEMPTS)),
    )
    seen = set()
    for picks in candidates:
        if picks not in seen and len(seen) < MAX_ATTEMPTS:
            seen.add(picks)
            yield picks
