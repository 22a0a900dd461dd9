"""The language model through a real server process, and `contextor download`."""

import json
import os
import subprocess
import sys

import pytest
import torch

from lsp_client import AUTOMATIC, FULL, Client
from test_server import PARCELS
from test_workspace import SHIPPING
from test_workspace_files import write
from tiny_language_model import SMOL, downloaded_smol, save_tiny_qwen

RICH = FULL | {"window": {"workDoneProgress": True}, "experimental": {"contextorStatus": True}}
NO_NETWORK = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
"""
# The context model would have answered first.
WITHOUT_CONTEXT = ["seq2tree", "recipes", "workspace", "languageModel"]
BLOCK = "# function is_even(n) that says whether n is even\n"
# Each pass of the network waits, as that of a large model would.
SLOW = """
import pathlib, time
from contextor.language_model.network import Network
forward = Network._forward
def slowly(*arguments):
    trouble = pathlib.Path({path!r})
    if trouble.exists() and trouble.read_text() == "full":
        raise __import__("torch").OutOfMemoryError("out of memory")
    time.sleep(0.4 * trouble.exists())
    return forward(*arguments)
Network._forward = slowly
"""


@pytest.fixture(scope="module")
def trouble(tmp_path_factory):
    return tmp_path_factory.mktemp("trouble") / "kind"


@pytest.fixture(scope="module")
def server(trouble):
    patch = NO_NETWORK + SLOW.format(path=str(trouble))
    settings = {"languageModel": downloaded_smol(), "sources": WITHOUT_CONTEXT}
    with Client(settings, RICH, patch=patch) as client:
        yield client


@pytest.fixture
def editor(server, trouble):
    yield server
    trouble.unlink(missing_ok=True)
    configure(server, languageModel=SMOL, languageModelSeconds=30, sources=WITHOUT_CONTEXT)
    server.shown.clear()


def configure(editor, **settings):
    editor.notify("workspace/didChangeConfiguration", settings={"contextor": settings})


def listed(editor, line):
    place = {"textDocument": {"uri": editor.uri}, "position": editor.end_of(line)}
    return editor.request("contextor/suggestions", **place)


def run(text):
    names = {}
    exec(text.removeprefix("\ufeff"), names)
    return names


def test_it_writes_a_block_with_no_network(editor):
    configure(editor, sources=["languageModel"])  # The generator writes the same code.
    editor.open(BLOCK)
    best = listed(editor, 0)[0]
    editor.apply(best["edit"])
    assert best["origin"] == "language model"
    assert [run(editor.text)["is_even"](n) for n in (2, 3)] == [True, False]
    assert "print" not in editor.text and not editor.shown
    statuses = [m["params"] for m in editor.received if m.get("method") == "contextor/status"]
    assert statuses[-1]["languageModel"] == SMOL


def test_a_signature_that_another_file_has_is_still_offered_as_a_call(tmp_path):
    write(tmp_path, {"shipping.py": SHIPPING})
    with Client({"languageModel": downloaded_smol()}, folder=tmp_path) as editor:
        editor.open('parcel = {"weight": 2}\n# delivery_cost(parcel)\n', tmp_path / "a.py")
        assert listed(editor, 1)[0]["imports"] == ["from shipping import delivery_cost"]


def test_an_empty_function_gets_its_body_in_the_files_style(editor):
    clean = 'def total(prices):\n    """Return the sum of the prices."""'
    texts = []
    for text in (clean, "\ufeff" + clean.replace("    ", "\t").replace("\n", "\r\n")):
        editor.open(text)
        [action] = editor.actions(0, AUTOMATIC)
        assert action["title"] == "Write the body of total"
        editor.apply(editor.request("codeAction/resolve", **action)["edit"])
        assert editor.text.startswith(text) and run(editor.text)["total"]([1, 2]) == 3
        texts.append(editor.text)
    assert texts[1] == "\ufeff" + texts[0].replace("    ", "\t").replace("\n", "\r\n")


def test_a_confident_answer_or_a_remark_does_not_run_it(editor, trouble):
    trouble.write_text("full")
    editor.open("parcels = [1]\n# number of parcels\n")
    assert "len(parcels)" in editor.actions(1)[0]["title"]
    editor.open("# This is slow because the driver retries until the lock is free.\n")
    assert editor.ghost_text(1) == []
    assert not editor.shown


def test_it_shows_progress_that_can_be_cancelled(editor, trouble):
    trouble.touch()
    editor.open("\n" + BLOCK)
    number = editor.send("textDocument/codeAction", **editor.action_params(1))
    while (message := editor.receive()).get("method") != "$/progress":
        pass
    assert message["params"]["value"]["cancellable"]
    editor.notify("window/workDoneProgress/cancel", token=message["params"]["token"])
    assert editor.reply_to(number)["result"] == []


def test_past_the_deadline_the_embedded_model_answers(editor, trouble):
    trouble.touch()
    configure(editor, languageModelSeconds=1)
    for name in ("xs", "ys"):
        editor.open(f"{name} = [1]\n# loop over {name} and print each\n")
        assert f"in {name}" in editor.actions(1)[0]["title"]
    [message] = editor.shown
    assert "within 1 s" in message


def check_embedded_model_serves(editor, complaint):
    for name in ("rows", "cells"):
        editor.open(f"{name} = [1]\n# loop over {name} and print each\n\n")
        assert f"in {name}" in editor.actions(1)[0]["title"]
    editor.open(PARCELS)
    editor.actions(1)  # By now any message has arrived.
    [message] = editor.shown
    assert complaint in message


def test_out_of_memory_gives_one_message(editor, trouble):
    editor.open(BLOCK + "\n")
    editor.actions(0)
    trouble.write_text("full")
    check_embedded_model_serves(editor, "out of memory")
    configure(editor, languageModel="")


def test_a_model_that_was_never_downloaded_gives_one_message(editor):
    configure(editor, languageModel="example/absent")
    check_embedded_model_serves(editor, "Run `contextor download example/absent`")


def truncate(folder):
    os.truncate(folder / "model.safetensors", 5000)


def pickle_the_weights(folder):
    (folder / "model.safetensors").unlink()
    torch.save({}, folder / "pytorch_model.bin")


def add_code(folder):
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [(truncate, "broken download"), (pickle_the_weights, "no safetensors"), (add_code, "code")],
)
def test_a_folder_that_cannot_be_used_gives_one_message(editor, tmp_path, spoil, complaint):
    spoil(save_tiny_qwen(tmp_path))
    configure(editor, languageModel=str(tmp_path))
    check_embedded_model_serves(editor, complaint)
    assert not (tmp_path / "ran").exists()


def test_a_model_of_qwens_kind_is_held_to_the_same_promise(editor, tmp_path):
    configure(editor, languageModel=str(save_tiny_qwen(tmp_path)))
    text = "xs = [1]\n# loop over xs and print each\nprint('done')\n"
    editor.open(text)
    editor.apply(editor.actions(1)[0]["edit"])
    compile(editor.text, "<edited>", "exec")
    assert not editor.shown


def contextor(*arguments, **environment):
    command = [sys.executable, "-m", "contextor_lsp", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_a_download_turns_the_model_on_until_it_is_turned_off(tmp_path):
    home, name = {"XDG_CONFIG_HOME": str(tmp_path)}, downloaded_smol()
    size = json.loads(contextor("download", name, "--json", "--dry-run", **home).stdout)
    assert size["done"] == size["bytes"] > 250e6
    assert "Language model: none" in contextor("doctor", **home).stdout
    assert "272MB" in contextor("download", name, **home).stderr
    assert f"Language model: {name}," in contextor("doctor", HF_HUB_OFFLINE="1", **home).stdout
    assert contextor("download", "--off", **home).returncode == 0
    assert "Language model: none" in contextor("doctor", **home).stdout


def test_a_failed_download_is_one_line_and_turns_nothing_on(tmp_path):
    done = contextor("download", SMOL, HF_HUB_OFFLINE="1", XDG_CONFIG_HOME=str(tmp_path))
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "could not be downloaded" in line and not list(tmp_path.iterdir())
