"""Hard input and hard use, through a real server process with the shipped weights."""

import ast
import subprocess
import sys
import time

import pytest

from contextor.context.compiling import compiles
from contextor.context.lines import BOM
from lsp_client import AUTOMATIC, INVOKED, Client
from test_server import PARCELS, REPORT, REPORTED
from test_workspace_files import write

# Reports each search and each of its steps, and prints as a careless library would.
WATCHED = """
import os, time
from contextor.seq2tree.step import Step
step = Step.best
def watched_step(*arguments):
    print("noise", flush=True)
    with open({log!r}, "a") as log:
        log.write("s")
    time.sleep({pause})
    return step(*arguments)
Step.best = watched_step
"""


def after_each(editor, text, line):
    """The file after each action, which has to leave the old text whole."""
    editor.open(text)
    results = []
    for action in editor.actions(line):
        editor.text, edits = text, action["edit"]["documentChanges"][0]["edits"]
        for edit in reversed(edits):
            assert edit["range"]["start"] == edit["range"]["end"]
            at = editor.offset(edit["range"]["start"])
            editor.text = editor.text[:at] + edit["newText"] + editor.text[at:]
        results.append(editor.text)
    return results


@pytest.mark.parametrize("unit", ["\t", "  ", "    "])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_block_follows_the_files_indents_and_endings(editor, unit, newline):
    def saved(text):
        return BOM + text.replace("    ", unit).replace("\n", newline)

    clean = "def f(names):\n    if names:\n        # loop over names and print each"
    expected = after_each(editor, clean, 2)
    assert "\n            print(" in expected[0]
    assert after_each(editor, saved(clean), 2) == list(map(saved, expected))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_wide_characters_keep_their_places(encoding):
    with Client(encoding=encoding) as editor:
        editor.open("x = '\f\u2028'\n# print \n挨拶 = \n")
        editor.type(1, "'🙂 你好'")
        editor.replace({"start": {"line": 2, "character": 0}, "end": editor.end_of(2)}, "")
        editor.apply(editor.actions(1)[0]["edit"])
        assert editor.text.endswith("# print '🙂 你好'\nprint('🙂 你好')\n\n")
        editor.open("𠮷s = [1]\n# number of 𠮷s\n数𠮷 = ")
        editor.accept(editor.ghost_text(2, INVOKED)[0])
        assert editor.text.startswith("𠮷s = [1]\n# number of 𠮷s\n数𠮷 = len(")


@pytest.mark.parametrize("trigger", [INVOKED, AUTOMATIC])
@pytest.mark.parametrize(
    "line",
    [
        *("#!/usr/bin/env python", "# -*- coding: utf-8 -*-", "# type: ignore", "# noqa: E501"),
        *("# fmt: off", "# %% sort the rows", "s = '# sort it'", "x = 1  # sort it"),
    ],
)
def test_directives_and_strings_get_nothing(editor, line, trigger):
    editor.open(f"{line}\n")
    assert editor.actions(0, trigger) == editor.ghost_text(1, trigger) == []


@pytest.mark.parametrize(
    "text",
    [
        "x = [\n    1,\n    $\n]\n",
        "@cache\n$\ndef f(): ...\n",
        'def f():\n    $\n    """Docs."""\n',
        "if x:\n    pass\n$\nelse:\n    pass\n",
        "try:\n    pass\n$\nexcept E:\n    pass\n",
        "match x:\n    $\n    case 1:\n        pass\n",
        "match x:\n    case 1:\n        pass\n    $\n    case 2:\n        pass\n",
        "$\nfrom __future__ import annotations\n",
        "x = 1\n        $\ny = 2\n",
        "x = 1 + \\\n    2\n$\n",
    ],
)
def test_an_awkward_place_gets_a_valid_edit_or_nothing(editor, text):
    line = text.partition("$")[0].count("\n")
    results = after_each(editor, text.replace("$", "# current working directory"), line)
    assert all(map(compiles, results))
    assert all('"""Docs."""' not in result for result in results)
    assert editor.shown == []


@pytest.mark.parametrize(
    "elsewhere",
    [
        "def broken(:\n    pass",
        "type Pair[T] = tuple[T, T]",
        "greeting = t'hi {name}'",
        "deep = " + "[" * 5000 + "]" * 5000,
        "long = " + " + ".join(["1"] * 400),
        "longer = " + " + ".join(["a.b"] * 4000),
    ],
    ids=["error", "3.12", "3.14", "brackets", "sum", "longer sum"],
)
@pytest.mark.parametrize("place", ["{0}\n{1}", "{1}\n{0}\n"], ids=["above", "below"])
def test_trouble_elsewhere_still_leaves_a_suggestion(editor, elsewhere, place):
    text = place.format(elsewhere, PARCELS)
    line = text.partition("# length")[0].count("\n")
    assert "= len(parcels)\n" in after_each(editor, text, line)[0]
    assert editor.shown == []


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("# " + "a" * 1_000_000, "2,000 characters"),
        ("# " + "(" * 5000 + "a", "2,000 characters"),
        ("# a line\n" * 100_000, "2,000 characters"),
        (PARCELS[17:] + "x\n" * 120_000, "120,000 lines"),
        (PARCELS[17:] + "x" * 10_000_000, "10,000,000 characters"),
    ],
    ids=["comment", "brackets", "comment lines", "lines", "file"],
)
def test_past_a_limit_there_is_one_message(editor, text, limit):
    editor.open(text)
    assert editor.actions(0, AUTOMATIC) == editor.actions(0) == []
    [message] = editor.shown
    assert message.endswith(f"limit of {limit}")


@pytest.mark.parametrize(
    "comment",
    [
        "print " + " + ".join(["1"] * 400),
        "print `" + "+".join(["1"] * 900) + "`",
        "print `" + "(" * 900 + "1" + ")" * 900 + "`",
        "print " + "[" * 1990,
        "print " + "'a " * 660,
        "sort the parcels " * 117,
        "print '\ud83d'",
    ],
    ids=["sum", "quoted sum", "nested", "open brackets", "open quotes", "words", "half an emoji"],
)
def test_a_hard_comment_within_the_limit_breaks_nothing(editor, comment):
    text = f"parcels = [1]\n# {comment}\n"
    editor.open(text)
    position = {"line": 1, "character": 0}
    params = editor.action_params(0) | {"range": {"start": position, "end": position}}
    assert isinstance(editor.request("textDocument/codeAction", **params), list)
    assert editor.shown == []


def test_an_older_target_gets_syntax_that_it_accepts():
    text = "def f(code):\n    # match code: case 1 print 'a'\n    pass\ntext = 'a'\n"
    text += "# first group of 'a(\\d)' in text or None\n"
    with Client({"targetPython": "3.7"}) as editor:
        results = after_each(editor, text, 1) + after_each(editor, text, 4)
    assert len(results) > 2
    assert all(ast.parse(result, feature_version=(3, 7)) for result in results)


def test_unwanted_requests_cost_no_decoding(tmp_path):
    log = tmp_path / "steps"
    with Client(patch=WATCHED.format(log=str(log), pause=0.02)) as editor:
        editor.open(PARCELS)
        editor.actions(1)
        log.write_text("")
        editor.open("\n" + PARCELS)
        for _ in range(200):
            assert len(editor.actions(2, AUTOMATIC)) == 1
        assert editor.actions(2, only=["source.fixAll"]) == []
        assert log.read_text() == ""
        assert editor.actions(2)
        one_request = len(log.read_text())

        for way in ("cancelled", "edited", "asked again"):
            log.write_text("")
            editor.open(f"{way} = 1\n".replace(" a", "_a") + PARCELS * 41)
            for number in range(40):
                sent = editor.send(
                    "textDocument/codeAction", **editor.action_params(2 * number + 4)
                )
                if way == "cancelled":
                    editor.notify("$/cancelRequest", id=sent)
                elif way == "edited":
                    editor.type(0, "1")
            assert editor.actions(2)
            assert len(log.read_text()) < 3 * one_request, way


def test_a_pause_in_typing_has_the_ghost_text_ready_at_enter(tmp_path):
    log = tmp_path / "steps"
    with Client(patch=WATCHED.format(log=str(log), pause=0.01)) as editor:
        editor.open("fares = [1]\r\nif fares:\r\n\t# number of\r\n\tpass\r\n")
        editor.actions(2)
        log.write_text("")
        editor.type(2, " fares")
        deadline = time.monotonic() + 60
        while not log.read_text():
            assert time.monotonic() < deadline
            time.sleep(0.01)
        editor.type(2, "\r\n\t")
        assert "len(fares)" in editor.ghost_text(3)[0]["insertText"]
        steps = log.read_text()
        log.write_text("")
        editor.type(4, " ")
        editor.ghost_text(3)
        assert log.read_text() == steps  # So the first was searched once, and before Enter.


@pytest.mark.parametrize("ending", ["input closes", "parent dies"])
def test_the_server_ends_in_the_middle_of_decoding(tmp_path, ending):
    log = tmp_path / "steps"
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent,
        Client(patch=WATCHED.format(log=str(log), pause=600), parent=parent.pid) as editor,
    ):
        while not log.exists():
            editor.request("textDocument/codeAction", **editor.action_params(0))
        if ending == "parent dies":
            parent.communicate(b"\n")
        else:
            editor.process.stdin.close()
        assert editor.process.wait(20) == (ending == "parent dies")


def test_a_workspace_that_shadows_libraries_is_never_run(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    write(tmp_path, {f"{name}.py": trap for name in ("torch", "json", "argparse", "numpy")})
    with Client(folder=tmp_path) as editor:
        editor.open(PARCELS, tmp_path / "main.py")
        assert "len(parcels)" in editor.actions(1)[0]["title"]
    assert not (tmp_path / "ran").exists()


def test_a_source_that_fails_gets_one_message_and_the_rest_answer():
    patch = "from contextor.retrieval.search import RecipeSearch\nRecipeSearch.propose = None"
    with Client(patch=patch) as editor:
        for text in (PARCELS, PARCELS + "\n"):
            editor.open(text)
            assert "len(parcels)" in editor.actions(1)[0]["title"]
        [message] = editor.shown
        assert "the recipes source failed" in message


@pytest.mark.parametrize("column", [0, 2, 4, 6])
def test_ghost_text_spans_the_cursor_wherever_it_is_in_the_indent(editor, column):
    editor.open(REPORT + " " * 6)
    [item] = editor.request(
        "textDocument/inlineCompletion",
        textDocument={"uri": editor.uri},
        position={"line": 2, "character": column},
        context={"triggerKind": AUTOMATIC},
    )
    assert item["range"]["start"]["character"] <= column <= item["range"]["end"]["character"]
    editor.accept(item)
    assert editor.text == REPORTED
