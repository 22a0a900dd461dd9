"""The types that a recipe's variable can have: how people name one, and how they define one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SlotType:
    names: tuple[str, ...]
    # Expressions that define such a variable. In them, DICT and KEYWORDS stand for its members,
    # and RECORD for a class that has them as attributes.
    definitions: tuple[str, ...]


def _type(names: str, *definitions: str) -> SlotType:
    return SlotType(tuple(names.split()), definitions)


_STRINGS = (
    "names words lines tags labels tokens emails files paths urls titles colors cities parts "
    "fruits keys headers fields columns messages hosts usernames filenames sentences codes args "
    "languages chars letters options commands extensions keywords guests"
)
_NUMBERS = (
    "numbers nums values scores prices ages temps readings amounts weights counts totals sizes "
    "lengths ids grades durations heights distances samples times ratings costs xs ys offsets "
    "latencies digits salaries levels speeds marks ports years"
)
_THINGS = (
    "users orders products employees rows records items students people books events entries "
    "customers tasks jobs posts tickets accounts players movies transactions invoices songs cars "
    "results members files nodes sales payments devices"
)

SLOT_TYPES = {
    "str": _type(
        "text s name line title message word sentence content body label email raw value phrase "
        "query code token string slug address description comment header reply password key "
        "username answer prefix suffix note subject caption output greeting phone version",
        "'some text'",
        "input()",
    ),
    "bytes": _type("data raw payload blob chunk buffer packet digest content", "b'abc'"),
    "file": _type(
        "path filename file_path fname src dest log_path config_path out_file filepath source "
        "target report_file input_file output_path backup csv_path data_file",
        "'notes.txt'",
    ),
    "folder": _type(
        "folder directory root out_dir base_dir data_dir dirname workdir dest_dir cache_dir path",
        "'data'",
    ),
    "url": _type("url link endpoint api_url base_url address href uri", "'https://example.com/a'"),
    "int": _type(
        "n count size total index limit number num k i age year width height length offset step "
        "seconds port page start end quantity retries days minutes depth score level a b x y",
        "3",
    ),
    "float": _type(
        "x price rate amount value ratio total score weight temp distance radius threshold cost "
        "angle speed balance elapsed height average tax y factor percent duration low high",
        "2.5",
    ),
    "bool": _type("flag enabled verbose done found ok active debug is_valid ready", "True"),
    "any": _type(
        "value item x obj result data element entry target default val thing key",
        "'some text'",
        "3",
        "None",
    ),
    "list": _type(
        f"items data lst xs seq elements queue stack results arr my_list a b {_STRINGS} {_NUMBERS}",
        "[]",
        "[3, 1, 2]",
        "['b', 'a']",
    ),
    "numbers": _type(_NUMBERS + " data lst items", "[3, 1, 2]", "[2.5, 1.0]"),
    "strings": _type(_STRINGS + " items lst", "['b', 'a']"),
    "records": _type(_THINGS + " data", "[DICT]"),
    "objects": _type(_THINGS, "[RECORD(KEYWORDS)]"),
    "pairs": _type(
        "pairs items points entries coords edges tuples rows results scores ranges records",
        "[('a', 2), ('b', 1)]",
        "[(1, 2), (3, 4)]",
    ),
    "nested": _type(
        "matrix grid rows table groups batches lists nested board chunks data", "[[1, 2], [3, 4]]"
    ),
    "dict": _type(
        "config data d settings user params options record mapping info headers row payload cache "
        "lookup profile meta defaults env entry person order index overrides state item my_dict",
        "DICT",
        "{}",
    ),
    "counts": _type(
        "counts scores prices totals stock ages freq votes inventory weights grades tally d sales",
        "DICT",
    ),
    "set": _type("seen visited tags ids allowed known unique active banned a b", "{1, 2}", "set()"),
    "tuple": _type("point pair coords row t size position version rgb record shape", "(1, 2)"),
    "counter": _type("counter counts freq tally votes hits", "collections.Counter('aab')"),
    "deque": _type("queue buffer window history recent pending dq", "collections.deque([1, 2])"),
    "object": _type(
        "user order obj item account product player node request customer task event book car job",
        "RECORD(KEYWORDS)",
    ),
    "function": _type(
        "func fn callback handler process transform predicate parse check convert worker f clean",
        "lambda value: value",
    ),
    "path": _type(
        "path p file folder root base target source out_dir config_path log_file dest directory",
        "Path('notes.txt')",
    ),
    "handle": _type("f fh file fp out stream log infile outfile handle", "open('notes.txt', 'r+')"),
    "date": _type(
        "day date start end birthday due today deadline start_date end_date d expiry dob",
        "datetime.date(2024, 3, 9)",
    ),
    "datetime": _type(
        "dt now created start end timestamp when updated started finished moment ts deadline",
        "datetime.datetime(2024, 3, 9, 14, 30)",
    ),
    "timedelta": _type(
        "delta duration elapsed gap interval timeout diff span", "datetime.timedelta(hours=30)"
    ),
    "dataframe": _type(
        "df df df df data sales orders frame table users df1 df2 customers employees prices trips "
        "results weather products",
        "pd.DataFrame([DICT])",
        "pd.read_csv('data.csv')",
    ),
    "series": _type("s series ser col prices values ages scores totals", "pd.Series([3, 1, 2])"),
    "array": _type(
        "arr a x v values data samples vec y signal weights scores b array readings points",
        "np.array([3.0, 1.0, 2.0])",
    ),
    "matrix": _type(
        "m matrix mat grid A X image arr a b table data weights", "np.array([[1., 2.], [3., 5.]])"
    ),
    "axes": _type("ax ax axes ax1 ax2 axis", "plt.gca()"),
    "response": _type("response resp r res reply", "requests.get('https://example.com/a')"),
    "connection": _type("conn connection db con", "sqlite3.connect(':memory:')"),
    "cursor": _type("cur cursor c", "sqlite3.connect(':memory:').cursor()"),
    "parser": _type("parser parser ap cli arg_parser", "argparse.ArgumentParser()"),
    "logger": _type("logger log LOG", "logging.getLogger(__name__)"),
}
