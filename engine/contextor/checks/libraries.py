"""The names by which generated code refers to libraries. A static table: nothing is imported."""

import sys

# Standard modules that are far more often somebody's variable, or that do something on import.
_NOT_MODULES = (
    "this antigravity code token keyword numbers array queue select site stat test cmd "
    "chunk grp pwd nt posix resource profile trace symbol parser wave sched signal email"
)
_MODULES = (
    "requests numpy pandas matplotlib scipy yaml django flask sklearn nltk cv2 pygame pytz "
    "dateutil lxml bs4 sqlalchemy psutil queue signal array stat"
)
_MEMBERS = {
    "pathlib": "Path",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "itertools": "chain combinations permutations groupby islice zip_longest",
    "functools": "reduce partial",
    "operator": "itemgetter attrgetter",
    "datetime": "timedelta",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "dataclasses": "dataclass",
    "io": "StringIO BytesIO",
    "bs4": "BeautifulSoup",
    "PIL": "Image",
}

# What each name stands for.
LIBRARIES = (
    {m: m for m in sys.stdlib_module_names - set(_NOT_MODULES.split()) if not m.startswith("_")}
    | {module: module for module in _MODULES.split()}
    | {name: f"{module}.{name}" for module, names in _MEMBERS.items() for name in names.split()}
    | {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "tk": "tkinter"}
)

# Importing their package doesn't load these.
_SUBMODULES = (
    "urllib.parse urllib.request urllib.error logging.handlers logging.config html.parser "
    "concurrent.futures importlib.util importlib.metadata xml.etree.ElementTree xml.dom.minidom "
    "http.client http.server collections.abc dateutil.parser matplotlib.pyplot scipy.stats"
)
SUBMODULES = tuple(_SUBMODULES.split())


def import_statement(name: str, target: str) -> str:
    """The statement that makes `name` stand for `target`."""
    module, _, member = target.rpartition(".")
    if name == target:
        return f"import {target}"
    return f"from {module} import {name}" if member == name else f"import {target} as {name}"
