"""The types that well-known annotations, calls and methods give."""


def _by_name(groups: dict[str, str]) -> dict[str, str]:
    return {name: type_ for type_, names in groups.items() for name in names.split()}


# By the last part of a dotted name. These are both annotations and constructors.
CLASSES = _by_name(
    {
        "str": "str",
        "bytes": "bytes bytearray",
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
CALLS = CLASSES | _by_name(
    {
        "str": "input repr strip lstrip rstrip lower upper title join format decode read_text "
        "readline strftime isoformat getenv environ.get getcwd json.dumps basename dirname",
        "bytes": "encode read_bytes",
        "int": "len ord randint",
        "float": "time.time perf_counter monotonic uniform total_seconds sqrt",
        "list": "sorted tolist",
        "numbers": "range",
        "strings": "split splitlines readlines listdir findall glob.glob",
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
    }
)

LIST_OF = _by_name(
    {
        "numbers": "int float",
        "strings": "str file url",
        "records": "dict counts",
        "objects": "object",
        "pairs": "tuple",
        "nested": "list numbers strings",
    }
)

ITEM_OF = _by_name(
    {
        "int": "numbers",
        "str": "strings str handle",
        "dict": "records",
        "object": "objects",
        "tuple": "pairs",
        "list": "nested",
    }
)
