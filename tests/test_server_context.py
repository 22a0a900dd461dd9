"""The context model through a real server, with the shipped weights. `$0` marks the comment."""

import contextlib
import io
import shutil
from pathlib import Path

import pytest

from lsp_client import AUTOMATIC, Client

TINY_ADAPTER = Path(__file__).with_name("checkpoints") / "adapter-1"
SESSION = """\
def rename(engine, session, user, name):
    user.name = name
    session.commit()

def retire(engine, session, user):
    user.is_active = False
    session.commit()

def promote(engine, session, user):
    user.is_admin = True
    # commit it$0
"""


def accepted(editor, text, path=None):
    """The file after the first code action."""
    editor.open(text.replace("$0", ""), path)
    editor.apply(editor.actions(text[: text.index("$0")].count("\n"))[0]["edit"])
    return editor.text


def test_it_does_what_the_file_does(editor):
    assert accepted(editor, SESSION).endswith("# commit it\n    session.commit()\n")


def test_a_file_as_windows_saves_it_gets_the_same_code(editor):
    def saved(text):
        return "\ufeff" + text.replace("    ", "\t").replace("\n", "\r\n")

    assert accepted(editor, saved(SESSION)) == saved(accepted(editor, SESSION))


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("prices = [2, 3]\n# add up the prices$0\nprint(owed)\n", "owed = sum(prices)"),
        ("# an empty list called orders$0\n", "orders = []"),
        ("def f(a):\n  if a:\n    n = 1\n  else:\n    # twice a$0\n  return n\n", "    n = "),
    ],
)
def test_the_value_gets_the_name_that_is_wanted(editor, text, start):
    assert accepted(editor, text).split("#")[1].split("\n")[1].startswith(start)


def test_a_variable_that_is_read_later_keeps_its_value(editor):
    text = "prices = [2, 3]\ntotal = 7\n# add up the prices$0\nassert total == 7\n"
    editor.open(text.replace("$0", ""))
    titles = [action["title"] for action in editor.actions(2)]
    assert titles and not any(title.startswith("total =") for title in titles)


def test_a_body_is_written_from_its_docstring(editor):
    text = 'def is_even(number):$0\n    """Whether the number is even."""\n'
    editor.open(text.replace("$0", ""))
    assert [a["title"] for a in editor.actions(0, AUTOMATIC)] == ["Write the body of is_even"]
    exec(accepted(editor, text), names := {})
    assert (names["is_even"](4), names["is_even"](7)) == (True, False)


def test_a_script_builds_on_its_latest_result(editor):
    text = 'rows = [{"paid": True, "amount": 5}, {"paid": False, "amount": 70}]\n'
    for comment in ("keep the paid rows", "sum the amounts", "print it"):
        text = accepted(editor, f"{text}# {comment}$0\n")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(text, {})
    assert printed.getvalue() == "5\n"


def test_it_follows_another_file_of_the_project(tmp_path):
    call = "ledger.append_entry(invoice.number, ledger.STAMPED)"
    head = "import ledger\n\ndef {}(invoice):\n    invoice.save()\n    # stamp it in the ledger"
    (tmp_path / "billing.py").write_text(f"{head.format('settle')}\n    {call}\n")
    with Client(folder=tmp_path) as editor:
        assert call in accepted(editor, f"{head.format('close')}$0\n", tmp_path / "closing.py")


def test_a_model_that_fails_to_load_is_reported_once_and_the_others_answer(tmp_path):
    folder = shutil.copytree(TINY_ADAPTER, tmp_path / "adapter")
    (folder / "weights-0.safetensors").write_bytes(b"")
    with Client({"contextModel": str(folder)}) as editor:
        for name in ("parcels", "crates"):
            assert f"len({name})" in accepted(editor, f"{name} = f()\n# the length of {name}$0\n")
        [message] = editor.shown
        assert "the context model is off" in message and "weights-0" in message


def test_an_adapter_in_format_1_opens_and_answers():
    with Client({"contextModel": str(TINY_ADAPTER), "sources": ["context"]}) as editor:
        assert "session.commit()" in accepted(editor, SESSION)
        assert not editor.shown
