"""The types that well-known annotations, calls, attributes and operators give."""


def by_name(groups: dict[str, str]) -> dict[str, str]:
    return {name: type_ for type_, names in groups.items() for name in names.split()}


NUMBERS = ("int", "float")
TEXTS = ("str", "file", "url")
LISTS = ("list", "numbers", "strings", "records", "objects", "pairs", "nested")
DICTS = ("dict", "counts", "counter")
DATES = ("date", "datetime")
TABLES = ("dataframe", "series", "matrix", "array")  # Their operators work on each element.

# By the last part of a dotted name. These are both annotations and constructors.
CLASSES = by_name(
    {
        "str": "str",
        "bytes": "bytes",
        "int": "int",
        "float": "float Decimal",
        "bool": "bool",
        "list": "list List Sequence Iterable",
        "dict": "dict Dict Mapping defaultdict OrderedDict",
        "set": "set Set frozenset",
        "tuple": "tuple Tuple",
        "counter": "Counter",
        "deque": "deque",
        "function": "Callable",
        "path": "Path PurePath",
        "handle": "TextIO BinaryIO StringIO BytesIO",
        "date": "date",
        "datetime": "datetime",
        "timedelta": "timedelta",
        "dataframe": "DataFrame",
        "series": "Series",
        "array": "ndarray NDArray",
        "axes": "Axes",
        "response": "Response",
        "connection": "Connection",
        "cursor": "Cursor",
        "parser": "ArgumentParser",
        "logger": "Logger",
    }
)

# By the last two parts of the called name, or else the last one.
CALLS = CLASSES | by_name(
    {
        "str": "input repr chr strip lstrip rstrip lower upper title capitalize join format decode "
        "read_text readline strftime isoformat getenv environ.get getcwd json.dumps basename "
        "dirname hexdigest re.sub",
        "bytes": "encode read_bytes",
        "int": "len ord random.randint",
        "float": "time.time perf_counter monotonic random.uniform total_seconds math.sqrt",
        "list": "sorted tolist",
        "numbers": "range",
        "strings": "split splitlines readlines listdir glob.glob",
        "records": "DictReader",
        "path": "Path.cwd Path.home resolve with_suffix",
        "handle": "open",
        "date": "date.today date.fromisoformat",
        "datetime": "now utcnow strptime fromtimestamp datetime.today datetime.fromisoformat",
        "dataframe": "read_csv read_excel read_json read_parquet read_sql pd.concat pd.merge",
        "array": "array asarray arange linspace zeros ones full",
        "matrix": "eye reshape",
        "axes": "gca add_subplot",
        "response": "requests.get requests.post requests.put",
        "connection": "sqlite3.connect",
        "cursor": "cursor",
        "logger": "getLogger",
        "unknown": "time.strptime",
    }
)
# A method's name alone says little, unless its owner is one of these modules or of a known type.
MODULES = frozenset(
    ("pd", "os", "re", "json", "math", "time", "random", "datetime", "collections", "pathlib")
)

# Methods that give a value like the one they are called on.
KEEPS_TYPE = {
    "dataframe": "copy dropna fillna drop_duplicates sort_values sort_index reset_index head tail "
    "query sample merge assign rename drop astype",
    **dict.fromkeys((*LISTS, *DICTS, "set", "series"), "copy"),
    **dict.fromkeys(("array", "matrix"), "copy astype"),
    **dict.fromkeys((*TEXTS, *DATES), "replace"),
    "bytes": "strip lstrip rstrip lower upper join replace",
}

ATTRIBUTES = {
    "path": by_name({"path": "parent", "str": "name stem suffix"}),
    **dict.fromkeys(DATES, by_name({"int": "year month day hour minute second"})),
    "timedelta": by_name({"int": "days seconds"}),
    "response": by_name({"str": "text", "bytes": "content", "int": "status_code"}),
}

LIST_OF = by_name(
    {
        "numbers": "int float",
        "strings": "str file url",
        "records": "dict counts",
        "objects": "object",
        "pairs": "tuple",
        "nested": "list numbers strings",
    }
)

ITEM_OF = by_name(
    {
        "int": "numbers",
        "str": "strings str file url",
        "dict": "records",
        "object": "objects",
        "tuple": "pairs",
        "list": "nested",
    }
)


def operator_type(left: str, operator: str, right: str) -> str:
    if table := next((type_ for type_ in TABLES if type_ in (left, right)), None):
        return table
    if left in NUMBERS and right in NUMBERS:
        return "float" if operator == "/" or "float" in (left, right) else "int"
    if left in DATES and right in DATES:
        return "timedelta"
    if left in DATES and (right == "timedelta" or operator == "+"):
        return left
    if left == "timedelta" and (right in NUMBERS or (right == left and operator in "+-")):
        return left
    if "path" in (left, right) and operator == "/":
        return "path"
    if left in TEXTS and (operator in ("*", "%") or right in TEXTS):
        return "str"
    if left in LISTS and (right in NUMBERS or right in LISTS):
        return left if right in (left, *NUMBERS) else "list"
    return left if left == right and left in ("set", *DICTS) else "unknown"
