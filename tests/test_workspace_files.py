"""Which files are indexed, what they offer, and how another file imports them."""

import os

import pytest

from contextor.context.syntax import parse
from contextor.workspace.files import LARGEST_FILE, is_own, python_files, source_of, stamp_of
from contextor.workspace.modules import Importer
from contextor.workspace.outline import outline_of


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def listed(folder):
    found = set(filter(None, python_files(folder)))
    assert found == {path for path in folder.rglob("*.py") if is_own(folder, path)}
    return sorted(path.relative_to(folder).as_posix() for path in found)


def test_ignored_files_and_environments_are_left_out(tmp_path):
    names = "a b_gen keep_gen build/c sub/d sub/e sub/build env/f conda/g .tox/h x/site-packages/i"
    write(tmp_path, {f"{name}.py": "" for name in names.split()})
    write(
        tmp_path,
        {
            ".gitignore": "\ufeffbuild/\r\n*_gen.py\r\n!\r\n[z-a]\r\n!keep_gen.py\r\n",
            "sub/.gitignore": "/d.py\n",
            "env/pyvenv.cfg": "",
            "conda/conda-meta/history": "",
        },
    )
    assert listed(tmp_path) == ["a.py", "keep_gen.py", "sub/build.py", "sub/e.py"]


def test_the_repository_above_the_folder_has_a_say_unless_it_ignores_the_folder(tmp_path):
    files = {".git/info/exclude": "b.py", ".gitignore": "c.py\nout/"}
    write(tmp_path, files | {f"{d}/{n}.py": "" for d in ("app", "out") for n in "abc"})
    assert listed(tmp_path / "app") == ["a.py"]
    assert listed(tmp_path / "out") == ["a.py", "b.py", "c.py"]


def test_links_are_not_followed(tmp_path):
    write(tmp_path, {"outside/secret.py": "", "inside/own.py": ""})
    for name, target in {"l.py": "../outside/secret.py", "far": "../outside", "loop": "."}.items():
        (tmp_path / "inside" / name).symlink_to(target)
    assert listed(tmp_path / "inside") == ["own.py"]
    assert not is_own(tmp_path / "inside", tmp_path / "inside/far/secret.py")
    assert not is_own(tmp_path / "inside", tmp_path / "inside/../outside/secret.py")


def test_huge_undecodable_and_special_files_give_nothing(tmp_path):
    files = {"huge.py": "#" * (LARGEST_FILE + 1), "bad.py": b"\n\n\xff", "odd.py": "# coding: no"}
    write(tmp_path, files | {"old.py": b"# coding: latin-1\nx = '\xe9'"})
    os.mkfifo(tmp_path / "pipe.py")
    assert stamp_of(tmp_path / "huge.py") == stamp_of(tmp_path / "pipe.py") == ""
    assert source_of(tmp_path / "bad.py") == source_of(tmp_path / "odd.py") == ""
    assert source_of(tmp_path / "old.py").endswith("'é'")


def test_a_module_offers_its_public_definitions_despite_an_error():
    definitions, imports = outline_of(
        parse('''
import a.b
from . import c
if TYPE_CHECKING:
    import d
def old(): ...
def _private(): ...
def test_it(): ...
x = = 1
@dataclass
class Box:
    """Holds things. More on that."""
    size: int
    label: str = ""
    def is_full(self, /, margin=0):
        def inner(): ...
    @property
    def area(self): ...
    @staticmethod
    async def load(path):
        return 1
def old(new): ...
if __name__ == "__main__":
    def only_here(): ...
''')
    )
    assert imports == ["a.b", ".", ".c"]
    assert [definition[:6] for definition in definitions] == [
        ("old", "", "(new)", "nothing", False, False),
        ("Box", "", '(size: int, label: str="")', "instance", False, False),
        ("is_full", "Box", "( margin=0)", "truth", True, False),
        ("area", "Box", "()", "value", True, False),
        ("load", "Box", "(path)", "value", False, True),
    ]
    assert definitions[1].excerpt.summary == "Holds things."
    assert "Holds" not in definitions[1].excerpt.code


@pytest.mark.parametrize(
    ("asking", "imports", "wanted", "name"),
    [
        ("main.py", [], "tools.py", "tools"),
        ("main.py", [], "app/pay.py", "app.pay"),
        ("main.py", [], "src/shop/cart.py", "shop.cart"),
        ("main.py", [], "src/shop/__init__.py", "shop"),
        ("app/run.py", [], "app/pay.py", "pay"),
        ("app/run.py", ["app.tools"], "app/pay.py", "app.pay"),
        ("src/shop/views.py", [], "src/shop/cart.py", "shop.cart"),
        ("src/shop/views.py", [".models"], "src/shop/cart.py", ".cart"),
        ("app/run.py", [], "tools.py", None),  # app/tools.py would be imported in its place.
        ("main.py", [], "my-scripts/tidy.py", None),
        ("main.py", [], "random.py", None),
        ("main.py", [], "code/pay.py", None),
        ("main.py", ["celery"], "deploy/celery/pay.py", "deploy.celery.pay"),
        ("main.py", [], "conftest.py", None),
    ],
)
def test_a_file_is_named_as_python_would_find_it(tmp_path, asking, imports, wanted, name):
    write(tmp_path, dict.fromkeys([wanted, "src/shop/__init__.py", "app/tools.py"], ""))
    names = Importer(tmp_path / asking, imports, [tmp_path]).spellings(tmp_path / wanted)
    assert next(iter(names), None) == name


@pytest.mark.parametrize(("imports", "name"), [([], "pay"), (["shop.tax"], "shop.pay")])
def test_a_workspace_folder_that_is_a_package(tmp_path, imports, name):
    folder = write(tmp_path / "shop", dict.fromkeys(["__init__.py", "pay.py", "tax.py"], ""))
    assert Importer(folder / "main.py", imports, [folder]).spellings(folder / "pay.py")[0] == name


@pytest.mark.parametrize(
    ("source", "parameters"),
    [
        ("class A:\n def __init__(  # noqa\n self, a): ...", "( a)"),
        ("@dataclass(kw_only=True)\nclass A:\n a: int", "(*, a: int)"),
        ("@dataclass\nclass A:\n a: int\n _: KW_ONLY\n b: int", "(a: int, *, b: int)"),
        (
            "@dataclass\nclass A:\n a: int = field(repr=False)\n b: int = field(init=False)",
            "(a: int)",
        ),
        (
            "class A(BaseModel):\n a: int = Field(...)\n b: int = Field(2)",
            "(*, a: int, b: int=Field(2))",
        ),
        ("class A(Base):\n a: int", ""),
    ],
)
def test_a_constructors_parameters(source, parameters):
    assert outline_of(parse(source)).definitions[0].parameters == parameters
