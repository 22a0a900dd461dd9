"""`contextor suggest`, with the shipped weights."""

import json

import pytest

from contextor_lsp.cli import main


def test_a_comment_alone(capsys):
    assert main(["suggest", "get the length of list `parcels`"]) == 0
    assert capsys.readouterr().out == "parcel_count = len(parcels)\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("where", [["sort the users by age"], ["--line", "2"]])
def test_a_files_names_are_used_and_it_is_not_changed(tmp_path, capsys, encoding, where):
    saved = "users = [{'age': 3, 'name': 'Zoë'}]\r\n# sort the users by age\r\n".encode(encoding)
    (tmp_path / "a.py").write_bytes(saved)
    assert main(["suggest", "--file", str(tmp_path / "a.py"), *where]) == 0
    assert "key=lambda user: user['age'])" in capsys.readouterr().out
    assert (tmp_path / "a.py").read_bytes() == saved


def test_json_has_imports_sources_and_scores(capsys):
    assert main(["suggest", "current working directory", "-n", "2", "--json"]) == 0
    first, second = json.loads(capsys.readouterr().out)
    assert (first["imports"], first["source"]) == (["import os"], "seq2tree")
    assert first["scores"]["probability"] >= second["scores"]["probability"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "the comment is empty"),
        (["  # "], "the comment is empty"),
        (["???"], "no words"),
        ([], "give a comment"),
        (["a " * 300], "limit of 400"),
        (["sort", "--device", "tpu"], "unknown device 'tpu'"),
        (["sort", "--model", "nowhere"], "no checkpoint in nowhere"),
        (["sort", "--file", "nowhere.py"], "nowhere.py"),
        (["--file", __file__, "--line", "1"], "not a comment"),
        (["--file", __file__, "--line", "999"], "past the end"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, cause):
    assert main(["suggest", *arguments]) == 1
    captured = capsys.readouterr()
    [line] = captured.err.splitlines()
    assert cause in line
    assert not captured.out
