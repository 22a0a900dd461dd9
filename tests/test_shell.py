"""`contextor suggest`, with the shipped weights."""

import io
import json
import re

import pytest

from contextor_lsp.cli import main
from test_workspace import ASKING, SHIPPING
from test_workspace_files import write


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


def test_code_is_printed_as_utf_8_in_any_locale(monkeypatch):
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["suggest", "print 'Zoë'"]) == 0
    stream.flush()
    assert "Zoë".encode() in stream.buffer.getvalue()


def test_json_has_imports_sources_and_scores(capsys):
    assert main(["suggest", "current working directory", "-n", "2", "--json"]) == 0
    first, second = json.loads(capsys.readouterr().out)
    assert (first["imports"], first["source"]) == (["import os"], "seq2tree")
    assert first["scores"]["probability"] >= second["scores"]["probability"]


def test_an_explanation_has_slots_both_directions_and_scores(tmp_path, capsys):
    (tmp_path / "a.py").write_text("words = ['a', 'b']\n")
    arguments = ["join words with '$\\frac 日本$'", "--file", str(tmp_path / "a.py"), "--explain"]
    assert main(["suggest", *arguments, "--heat-maps", str(tmp_path / "maps.svg")]) == 0
    slots, actions, candidates = capsys.readouterr().out.split("\n\n")
    assert re.search(r"var_0 +comment +words .* type_strings", slots)
    assert re.search(r"literal .*frac 日本", slots)
    rows = [re.split(r"  +", line.strip()) for line in actions.splitlines()[2:]]
    forward, backward = ([row[column] for row in rows] for column in (0, 3))
    assert sorted(forward) == sorted(backward)
    assert forward.index("join") < forward.index("words")
    assert backward.index("words") < backward.index("join")
    assert re.search(r"1\. .*\.join\(words\).*left_to_right=-.*\n  2\. ", candidates, re.DOTALL)
    assert "Right to left, on the other direction" in (tmp_path / "maps.svg").read_text("utf-8")


@pytest.mark.parametrize("path", ["a.py", "no-such-folder/a.png"])
def test_heat_maps_go_only_to_a_picture_in_a_folder(capsys, path):
    with pytest.raises(SystemExit):
        main(["suggest", "print 1", "--heat-maps", path])
    assert "--heat-maps" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "the comment is empty"),
        (["  # "], "the comment is empty"),
        (["???"], "no words"),
        ([], "give a comment"),
        (["a " * 1001], "limit of 2,000"),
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


def test_the_doctor_times_a_suggestion_and_notices_a_gpu_that_torch_misses(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'Made-up GPU'\n")
    (tmp_path / "nvidia-smi").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert main(["doctor"]) == 0
    report = capsys.readouterr().out
    for part in (
        "torch 2.",
        "Device: cpu",
        "Problem: there is a GPU (Made-up GPU)",
        "len(parcels)",
    ):
        assert part in report
    assert main(["doctor", "--model", str(tmp_path)]) == 1
    assert "no checkpoint" in capsys.readouterr().err


def test_a_workspace_is_searched_only_when_one_is_given(tmp_path, capsys):
    write(tmp_path, {"shipping.py": SHIPPING, "main.py": ASKING})
    arguments = ["suggest", "--file", str(tmp_path / "main.py"), "--line", "2"]
    assert main([*arguments, "--workspace", str(tmp_path)]) == 0
    assert capsys.readouterr().out.startswith("from shipping import delivery_cost\n")
    assert main(arguments) == 0
    assert "shipping" not in capsys.readouterr().out
