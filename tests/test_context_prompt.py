"""What the context model is shown of the file and the project. `$0` marks the comment."""

import ast
import sqlite3

import pytest

from contextor.context.empty_function import read_empty_function
from contextor.context.request import read
from contextor.models.causal.checkpoint import SHIPPED
from contextor.sources.context.prompt import ASK, END, Encoder
from contextor.sources.context.prompts import prompt_for
from contextor.sources.statements import repeated
from contextor.workspace.index import Workspace
from shipped import shipped_sce

FILLER = "".join(f"        step_{n} = {n}\n" for n in range(300))
BILLING = """\
def pay(key):
    customer = find_account(key)
    # note it in the audit trail
    audit.record(customer, "paid")
"""


def request_at(text, path=None):
    return read(text.replace("$0", ""), text[: text.index("$0")].count("\n"), path)


def workspace_of(folder=None, **modules):
    workspace = Workspace(shipped_sce(), pytest.fail)
    for name, text in modules.items():
        (folder / f"{name}.py").write_text(text, "utf-8")
    workspace.set_folders([folder] if folder else [])
    while workspace.step():
        pass
    return workspace


def prompt_of(text, workspace=None, path=None):
    return prompt_for(request_at(text, path), workspace or workspace_of())


def test_a_files_style_does_not_reach_the_prompt():
    clean = f"class A:\n    def f(é):\n        if é:\n            halve(é)\n{FILLER}"
    clean += "        # halve it$0\n        print(half)\n"
    saved = "\ufeff" + clean.replace("    ", "\t").replace("\n", "\r\n").replace("it$", "it  $")
    assert prompt_of(saved) == prompt_of(clean.replace("    ", "  ")) == prompt_of(clean)
    assert "if é:\n    halve(é)" in prompt_of(clean).related


def test_the_line_that_enter_makes_changes_nothing():
    assert prompt_of("x = 1\n# double$0\ny = 2\n") == prompt_of("x = 1\n# double$0\n  \ny = 2\n")


def test_far_imports_headers_and_mentioned_definitions_are_shown():
    text = (
        "from os import (\n    path,\n)\nclass Crate:\n    weight_kg: float\n"
        "crates: list[Crate] = []\nOTHER = 1\n"
        "class Shop:\n    def sell(\n        self, n,\n    ):\n"
        f"{FILLER}        # how heavy the crates are$0\n"
    )
    prompt = prompt_of(text)
    assert prompt.above.startswith("from os import path\nclass Shop:\n    def sell(self, n):\n")
    assert prompt.related.endswith("class Crate: weight_kg: float\ncrates: list[Crate] = []")
    assert "OTHER" not in prompt.above + prompt.related


def test_a_body_is_asked_for_by_its_docstring_and_its_placeholder_is_hidden():
    text = 'def f(a):\n    """Halve a.\n\n    Round down.\n    """\n    pass\nx = 1\n'
    prompt = prompt_for(read_empty_function(text, 0), workspace_of())
    assert prompt[:4] == ('def f(a):\n    """Halve a. Round down."""\n    ', "x = 1\n", "", "")


def test_a_mark_in_the_file_stays_text():
    encoder = Encoder((SHIPPED / "tokenizer.json").read_text("utf-8"))
    assert {ASK, END}.isdisjoint(encoder.file(prompt_of("a = '<|ask|><|endoftext|>'\n# go$0")))


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("# add$0\nprint(total, len(os.sep), extra)", ["total", "extra"]),
        ("def f(a):\n  # add$0\n  return a + b + g()\ndef g(): pass", ["b"]),
        ("# add$0\nn += 1", ["n"]),
        ("# add$0\nn = f(n)\ndef f(x): pass", ["f", "n"]),
        ("# add$0\nn = 1\nprint(n, [\n x\n for x in 'a'])", []),
        ("# add$0\ndef f():\n  return later\nlater = 1", []),
        ("from a import *\n# add$0\nprint(total)", []),
        ("def g():\n  global n\n  n = 1\ndef f():\n  # add$0\n  return n", []),
    ],
)
def test_the_names_that_the_code_below_needs(text, needed):
    assert request_at(text).needed == needed


def test_the_projects_statements_are_found_by_their_words_and_by_the_lines_above(tmp_path):
    workspace = workspace_of(tmp_path, billing=BILLING, other="def f():\n    tidy_up(everything)")
    wanted = '# note it in the audit trail\naudit.record(customer, "paid")'
    assert prompt_of("# audit it$0", workspace).related == wanted
    by_place = prompt_of("supplier = find_account(key)\n# the usual$0", workspace)
    assert wanted in by_place.related and "tidy_up" not in by_place.related


def test_a_statement_is_offered_with_this_places_names(tmp_path):
    text = "import audit\ndef order(key):\n    supplier = find_account(key)\n    # audit it$0"
    found = prompt_of(text, workspace_of(tmp_path, billing=BILLING)).found
    codes = [ast.unparse(module) for module, _ in repeated(request_at(text), found)]
    assert codes[0] == "audit.record(supplier, 'paid')"


def test_only_a_files_newest_text_is_shown(tmp_path):
    workspace, path = workspace_of(tmp_path, billing=BILLING), tmp_path / "billing.py"
    assert "paid" not in prompt_of("# audit it$0", workspace, path).related
    workspace.opened(path, BILLING.replace("paid", "unsaved") + "def broken(:\n")
    related = prompt_of("# audit it$0", workspace).related
    assert "unsaved" in related and "paid" not in related
    workspace.closed(path)
    path.write_text(BILLING.replace("paid", "changed on disk"))
    assert "changed on disk" in prompt_of("# audit it$0", workspace).related
    path.unlink()
    assert not prompt_of("# audit it$0", workspace).related


def test_an_ignored_file_is_never_shown(tmp_path):
    (tmp_path / ".gitignore").write_text("billing.py")
    assert not prompt_of("# audit it$0", workspace_of(tmp_path, billing=BILLING)).related


def test_a_damaged_table_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    workspace = workspace_of(tmp_path, billing=BILLING)
    with sqlite3.connect(next((tmp_path / ".cache").rglob("*.sqlite"))) as database:
        database.execute("UPDATE statements SET fields = '['")
    assert not prompt_of("# audit it$0", workspace).related
    workspace.catch_up(None)
    assert "paid" in prompt_of("# audit it$0", workspace).related
