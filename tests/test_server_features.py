"""What the server offers to each kind of client, through a real process."""

import re

import pytest

from lsp_client import FULL, Client
from test_server import PARCELS, REPORT, REPORTED

NOTEBOOK = "file:///work.ipynb"
RICH = FULL | {
    "notebookDocument": {"synchronization": {}},
    "experimental": {"contextorStatus": True},
}


@pytest.fixture(scope="module")
def editor():
    with Client(capabilities=RICH) as client:
        yield client


def test_the_status_follows_the_engine(editor):
    editor.open(PARCELS)
    editor.actions(1)
    editor.open(PARCELS + "\n")
    editor.actions(1)
    statuses = [m["params"] for m in editor.received if m.get("method") == "contextor/status"]
    assert statuses[0]["state"] == "loading"
    assert [status["state"] for status in statuses[-2:]] == ["busy", "ready"]
    assert statuses[-1]["device"] in ("cpu", "cuda")


@pytest.mark.parametrize("typed", ["", "    ", "    # ", "    cw", "    cwd = "])
def test_a_completion_item_brings_its_import(editor, typed):
    editor.open(REPORT + typed)
    best = editor.completions(2)[0]
    assert "# current working directory" in best["documentation"]
    assert "From generator" in best["documentation"]
    for edit in (best["textEdit"], *best["additionalTextEdits"]):
        editor.replace(edit["range"], edit["newText"])
    assert editor.text == REPORTED


def test_a_completion_is_plain_text_whatever_the_literal(editor):
    editor.open("# print '${1:x} $0 \\}'\n")
    best = editor.completions(1)[0]
    assert best["insertTextFormat"] == 1
    assert "${1:x} $0 \\}" in best["textEdit"]["newText"]


@pytest.mark.parametrize("text", ["x = 1\nx.", "# sort\n# it", "# sort it\nother_work()"])
def test_there_is_no_completion_elsewhere(editor, text):
    editor.open(text)
    assert editor.completions(1) == []


@pytest.mark.parametrize(
    ("above", "comment", "documentation"),
    [
        ("parcels = [1]", "number of parcels", "len: Return the number of items"),
        ("name = 'a'", "uppercase the name", "str.upper: Return a copy"),
        ("", "current working directory", "os.getcwd: Return"),
        ('def vat(): "The tax. Due."; return 1', "print the vat", "vat: The tax."),
    ],
)
def test_the_list_has_the_called_functions_documentation(editor, above, comment, documentation):
    editor.open(f"{above}\n# {comment}\n")
    place = {"textDocument": {"uri": editor.uri}, "position": editor.end_of(2)}
    best = editor.request("contextor/suggestions", **place)[0]
    assert best["documentation"].startswith(documentation)
    assert 0 < best["confidence"] <= 1
    editor.apply(best["edit"])
    assert best["code"] in editor.text


def open_notebook(editor, *texts):
    """The last cell but one becomes the client's document."""
    uris = [f"cell:{editor.version}-{number}" for number in range(len(texts))]
    editor.uri, editor.text, editor.version = uris[-2], texts[-2], editor.version + 1
    editor.notify(
        "notebookDocument/didOpen",
        notebookDocument={
            "uri": NOTEBOOK,
            "notebookType": "jupyter-notebook",
            "version": 1,
            "cells": [{"kind": 2, "document": uri} for uri in uris],
        },
        cellTextDocuments=[
            {"uri": uri, "languageId": "python", "version": editor.version, "text": text}
            for uri, text in zip(uris, texts, strict=True)
        ],
    )


def test_a_cell_sees_earlier_cells_through_their_magics(editor):
    magics = "%matplotlib inline\r\n!pip list\r\n" * 20
    earlier = f"{magics}import statistics as st\nst.mean?\nfares = [1, 2]\n# a last remark"
    open_notebook(editor, earlier, "%%bash\necho '", "# median of the fares", "fares = 'later'")
    editor.apply(editor.actions(0)[0]["edit"])
    assert re.fullmatch(r"# median of the fares\n\w+ = st\.median\(fares\)", editor.text)


def test_a_cells_import_goes_into_that_cell_under_its_magic(editor):
    open_notebook(editor, "import sys", "%%time\n# current working directory\n", "")
    editor.accept(editor.ghost_text(2)[0])
    assert editor.text == "%%time\nimport os\n\n# current working directory\ncwd = os.getcwd()"


def test_a_client_without_versions_resolves_its_choice_and_gets_no_completion():
    capabilities = {"textDocument": FULL["textDocument"] | {"inlineCompletion": {}}}
    with Client(capabilities=capabilities) as editor:
        assert "completionProvider" not in editor.announced
        editor.open(PARCELS)
        first, second, *_ = editor.actions(1)
        editor.apply(editor.request("codeAction/resolve", **second)["edit"])
        assert editor.text == PARCELS + second["title"] + "\n"
        editor.type(0, "\nparcels = None")
        assert not editor.request("codeAction/resolve", **first).get("edit")
        assert "changed" in editor.shown[0]
        assert "contextor/status" not in {message.get("method") for message in editor.received}


def test_a_windows_address_comes_back_as_the_editor_wrote_it(editor):
    editor.uri, editor.text = "file:///c%3A/My%20Code/a.py", PARCELS
    document = {"uri": editor.uri, "languageId": "python", "version": 1, "text": PARCELS}
    editor.notify("textDocument/didOpen", textDocument=document)
    [change] = editor.actions(1)[0]["edit"]["documentChanges"]
    assert change["textDocument"] == {"uri": editor.uri, "version": 1}
