"""`contextor table`, on a tiny encoder and a made-up data set."""

import re
import shutil
import signal
import subprocess
import sys
import time

import pytest

from contextor.training.config import TrainingConfig, preset, read_config
from contextor.training.state import read_progress
from contextor.training.table.rows import ROWS
from contextor_lsp.cli import main
from workshop import make_workshop, write_rows


@pytest.fixture
def arguments(tmp_path):
    make_workshop(tmp_path)
    # Worded otherwise, or their near copies would be left out of training.
    rows = [{"intent": f"please do sort `rows{n}`", "snippet": f"sorted(rows{n})"} for n in "12"]
    write_rows(tmp_path / "conala-test.jsonl", rows)
    folders = ["--data", str(tmp_path), "--out", str(tmp_path / "table")]
    return ["table", *folders, "--transformer", str(tmp_path / "run.toml"), "--device", "cpu"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_stopped_table_resumes_and_then_repeats_nothing(arguments, tmp_path, capfd):
    arguments += ["--rows", "transformer", "greedy", "one-direction"]
    folder = tmp_path / "table"
    state = folder / "transformer/state.safetensors"
    with subprocess.Popen(
        [sys.executable, "-m", "contextor_lsp", *arguments], stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not (state.exists() and read_progress(state).batch):
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        errors = process.communicate()[1]
    assert "Traceback" not in errors
    assert "the same command resumes" in errors
    assert read_progress(state).epoch < 2

    assert main(arguments) == 0
    text = capfd.readouterr().out
    assert text == (folder / "table.md").read_text("utf-8")
    first, greedy, alone = (line.split("|")[1:-1] for line in text.splitlines()[2:5])
    titles = [row[0].strip().removeprefix("Transformer") for row in (first, greedy, alone)]
    assert titles == ["", ", greedy", ", one direction"]
    assert float(first[1].partition("±")[0]) > 50
    assert " to " in greedy[2]
    assert not alone[-1].strip()
    assert (folder / "lengths.png").exists()

    shutil.rmtree(folder / "transformer/model")
    assert main(arguments) == 0
    assert capfd.readouterr().out == text
    assert main([*arguments, "--seed", "2"]) == 1
    assert "other settings" in capfd.readouterr().err
    write_rows(tmp_path / "conala-test.jsonl", [{"intent": "a", "snippet": "a"}])
    assert main(arguments) == 1
    assert "other data" in capfd.readouterr().err


@pytest.mark.parametrize(("row", "cause"), [("mined", "conala-mined.jsonl"), ("gru", "no row")])
def test_what_would_stop_a_row_stops_the_table_at_once(arguments, tmp_path, capsys, row, cause):
    assert main([*arguments, "--rows", "transformer", row]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "table").exists()


def test_a_failed_row_is_named(arguments, tmp_path, capfd):
    shutil.rmtree(tmp_path / "bert")
    assert main([*arguments, "--rows", "transformer"]) == 1
    assert re.search("can't load the encoder.*row transformer failed", capfd.readouterr().err, re.S)


def test_a_users_own_table_is_not_replaced(arguments, tmp_path, capsys):
    (tmp_path / "table.md").write_text("mine")
    assert main([*arguments, "--out", str(tmp_path), "--rows", "transformer"]) == 1
    assert "use a new --out" in capsys.readouterr().err
    assert (tmp_path / "table.md").read_text() == "mine"


def test_rows_have_one_budget_no_recipes_and_a_difference_from_their_baselines():
    bases = [read_config(preset(f"small-{k}"), TrainingConfig) for k in ("transformer", "lstm")]
    setups = {row.name: (row.training.config(*bases), row.training.init, row.beam) for row in ROWS}
    for row in ROWS:
        config = setups[row.name][0]
        examples = sum(s.per_epoch * s.until * config.epochs for s in config.mix.values())
        assert examples == 33_600 * (4.5 if row.name == "mined" else 1)
        assert all(name.startswith("conala-") for name in config.mix)
        assert setups[row.name] != setups.get(row.baseline)
