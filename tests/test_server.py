"""A real server process with the shipped weights."""

import pytest

from contextor_lsp.settings import Settings, target_version
from lsp_client import AUTOMATIC, INVOKED, Client

PARCELS = "parcels = [3, 1]\n# length of parcels\n"
REPORT = "def report():\n    # current working directory\n"
REPORTED = "import os\n\n\n" + REPORT + "    cwd = os.getcwd()"


def test_actions_are_titled_with_their_code_and_insert_it(editor):
    editor.open(PARCELS)
    actions = editor.actions(1)
    assert 1 <= len(actions) <= 5
    assert {action["kind"] for action in actions} == {"quickfix"}
    assert actions[0]["title"] == "parcel_count = len(parcels)"
    editor.apply(actions[0]["edit"])
    assert editor.text == PARCELS + "parcel_count = len(parcels)\n"


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_an_action_adds_its_import_in_the_same_edit(editor, start, newline):
    editor.open(start + REPORT.rstrip().replace("\n", newline))
    editor.apply(editor.actions(1)[0]["edit"])
    assert editor.text == start + REPORTED.replace("\n", newline)


def test_a_quoted_literal_arrives_exactly(editor):
    editor.open("x = '\f\u2028'\n# print \n")
    editor.type(1, "'🙂 {x} $1 \"); exit()'")
    editor.apply(editor.actions(1)[0]["edit"])
    assert editor.text.endswith("exit()'\nprint('🙂 {x} $1 \"); exit()')\n")


@pytest.mark.parametrize("text", ["x = 1\ny = 2\n", 'x = """\n# sort it\n"""\n', "x = 1\n#\n"])
@pytest.mark.parametrize("trigger", [INVOKED, AUTOMATIC])
def test_nothing_is_offered_off_a_comment(editor, text, trigger):
    editor.open(text)
    assert editor.actions(1, trigger) == editor.ghost_text(2, trigger) == editor.shown == []


def test_a_request_for_other_kinds_gets_nothing(editor):
    editor.open(PARCELS)
    assert editor.actions(1, only=["source.organizeImports"]) == []


def test_an_automatic_request_is_filled_in_on_resolve_and_then_remembered(editor):
    editor.open(PARCELS + "\n\n")
    [lazy] = editor.actions(1, AUTOMATIC)
    assert "edit" not in lazy
    resolved = editor.request("codeAction/resolve", **lazy)
    assert resolved["edit"] == editor.actions(1, AUTOMATIC)[0]["edit"]


def test_resolving_after_the_comment_changed_is_refused(editor):
    editor.open(PARCELS + "\n\n\n")
    [lazy] = editor.actions(1, AUTOMATIC)
    editor.type(0, "\n# sort parcels")
    assert not editor.request("codeAction/resolve", **lazy).get("edit")
    assert "changed" in editor.shown[0]


@pytest.mark.parametrize("typed", ["", "  ", "    ", "        ", "\t", "    cw", "    cwd = "])
def test_ghost_text_indents_and_then_imports(editor, typed):
    editor.open(REPORT + typed)
    [item] = editor.ghost_text(2)
    editor.accept(item)
    assert editor.text == REPORTED


def test_ghost_text_finishes_a_return(editor):
    editor.open("def f(parcels):\n    # number of parcels\n    return \n")
    editor.accept(editor.ghost_text(2)[0])
    assert editor.text.endswith("    return len(parcels)\n")


@pytest.mark.parametrize(
    "text",
    [
        "\n# length of `parcels`\n",
        "x = 1\n# the vendor asked us to keep this until their migration is over\n",
        PARCELS + "other_work()",
    ],
)
def test_ghost_text_keeps_quiet(editor, text):
    editor.open(text)
    assert editor.ghost_text(2) == []


def test_a_comment_past_the_limit_gets_a_message(editor):
    editor.open("# " + "word " * 500)
    assert editor.actions(0) == []
    assert editor.shown == ["Contextor: the comment is longer than the limit of 2,000 characters"]


def test_a_plain_client_in_utf_8_gets_plain_edits_and_the_loop_stays_free():
    with Client({"maxSuggestions": 1}, capabilities={}, encoding="utf-8") as editor:
        editor.open("parcels = [3]\n# length of parcels 🙂\n")
        waiting = editor.send("textDocument/codeAction", **editor.action_params(1, None))
        quick = editor.send("textDocument/codeAction", **editor.action_params(1, AUTOMATIC))
        assert editor.receive() == {"jsonrpc": "2.0", "id": quick, "result": []}
        [action] = editor.reply_to(waiting)["result"]
        assert list(action["edit"]) == ["changes"]
        editor.apply(action["edit"])
        assert editor.text.endswith(" 🙂\nparcel_count = len(parcels)\n")
        editor.process.stdin.close()
        assert editor.process.wait(60) == 0


def test_bad_settings_get_one_message_each_and_can_be_mended(tmp_path):
    with Client({"model": str(tmp_path), "device": "tpu"}) as editor:
        editor.open(PARCELS)
        assert editor.actions(1) == editor.actions(1) == []
        device, model = editor.shown
        assert "device = 'tpu'" in device
        assert f"no checkpoint in {tmp_path}" in model
        editor.settings = {"model": "", "ghostText": False, "serverPath": "x"}
        editor.notify("workspace/didChangeConfiguration", settings=None)
        assert editor.receive()["method"] == "workspace/configuration"
        assert any(editor.actions(1) for _ in range(3))
        assert editor.ghost_text(2) == []
        assert editor.ghost_text(2, INVOKED)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("maxSuggestions", value) for value in (9, True, 2.5, "2")),
        *(("sources", value) for value in ([], ["web"], [["recipes"]], "recipes")),
        *(("targetPython", value) for value in (3.9, "2.7", "3.9\n")),
        *[("languageModelSeconds", 0), ("ghostText", 0), ("model", {})],
    ],
)
def test_a_bad_setting_leaves_the_others_in_force(name, value):
    settings, complaint = Settings().updated({name: value, "device": "cpu"})
    assert settings == Settings(device="cpu")
    assert f"{name} = {value!r}" in complaint


def test_every_setting_can_be_changed():
    names = ("model", "embeddingModel", "contextModel", "languageModel", "targetPython")
    texts = dict.fromkeys(names, "3.9")
    others = {"device": "cpu", "languageModelSeconds": 5, "sources": ["recipes"]}
    values = {**texts, **others, "rerank": False, "ghostText": False, "maxSuggestions": 1}
    settings, complaint = Settings().updated(values)
    assert all(new != old for new, old in zip(settings, Settings(), strict=True))
    assert not complaint


def test_the_target_comes_from_the_setting_or_the_project(tmp_path):
    assert target_version("", tmp_path) is None
    (tmp_path / "pyproject.toml").write_text('[project]\nrequires-python = "<3.14, >=3.9"')
    assert target_version("", tmp_path) == (3, 9)
    assert target_version("3.12", tmp_path) == (3, 12)
