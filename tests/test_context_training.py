"""`contextor train --context`: its examples, their packing, a whole run and an adapter."""

import json
import random

import numpy as np
import pytest
import torch

from contextor.context.request import read
from contextor.devices import CPU
from contextor.models.causal import checkpoint
from contextor.sources.context.prompt import Sizes, build_prompt
from contextor.sources.context.prompts import prompt_for
from contextor.training.context.examples import Tokens
from contextor.training.context.packing import Emphasis, into_rows, packed
from contextor.training.context.projects import project_tasks
from contextor.training.programs import program_files, read_programs
from contextor_lsp.cli import main
from test_context_prompt import BILLING, workspace_of
from tiny_context import save_tiny_context

ORDERS = """\
import audit
def order(key):
    supplier = find_account(key)
    # record it for the audit
    entry = audit.record(supplier, "ordered")
return_value = entry
"""
SETTINGS = "epochs = 2\nbatch_size = 2\nrow_tokens = 384\nlearning_rate = 0.01\ndev_rows = 6\n"


def test_an_example_has_the_prompt_that_the_editor_would_build(tmp_path):
    workspace = workspace_of(tmp_path, billing=BILLING, orders=ORDERS)
    paths = [tmp_path / "orders.py", tmp_path / "billing.py"]
    tasks = project_tasks(paths, {"requests": 9}, random.Random(0))
    task = next(tasks)
    assert task.code == 'entry = audit.record(supplier, "ordered")'
    served = prompt_for(read(ORDERS.replace(f"    {task.code}\n", ""), 3, paths[0]), workspace)
    assert build_prompt(task.site, task.project, Sizes())[:5] == served[:5]
    assert "paid" in served.related and "ordered" not in "".join(served[:4])


def test_no_example_sees_another_and_no_review_sees_its_comment():
    example = Tokens(np.arange(10, 20, dtype=np.uint16), np.array([2, 4, 6, 8, 10], np.uint16))
    rows = into_rows([(example, Emphasis(0.1, 0.4))] * 3, 24)
    batch = packed(rows, 2, 24, CPU)

    def seen(query):
        keys = torch.arange(24)
        return keys[batch.mask()(0, 0, query, keys)].tolist()

    assert list(map(len, rows)) == [2, 1]
    assert (seen(15), seen(17), seen(21)) == ([*range(10, 16)], [10, 11, 16, 17], [21])
    assert batch.positions[0, 10:20].tolist() == [0, 1, 2, 3, 4, 5, 2, 3, 4, 5]
    assert batch.weights[0, 10:20].tolist() == pytest.approx([0.1, 0, 0, 0, 1, 0, 0.2, 0.4, 0.4, 0])


def test_every_program_parses_and_has_requests():
    for path in program_files("programs"):
        programs = read_programs(path)
        assert sum(len(list(program.steps())) for program in programs) > len(programs), path


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    for n in range(40):
        text = f"def job_{n}(task_{n}):\n    # tell the clerk of {n}\n    clerk.ping(task_{n})\n"
        (folder / f"job_{n}.py").write_text(text)
    return folder


def trained(tmp_path, project, settings, *options):
    (tmp_path / "run.toml").write_text(f"{settings}[mix]\nrequests = {{ per_epoch = 36 }}\n")
    arguments = ["--workspace", project, "--config", tmp_path / "run.toml", *options]
    assert main(["train", "--context", *map(str, [*arguments, "--out", tmp_path / "run"])]) == 0
    return [json.loads(line) for line in (tmp_path / "run/log.jsonl").read_text().splitlines()]


def test_a_run_goes_on_from_a_checkpoint_and_is_not_repeated(tmp_path, project):
    start = save_tiny_context(tmp_path / "start")
    log = trained(tmp_path, project, SETTINGS, "--init", start)
    assert [line["epoch"] for line in log] == [0, 1, 2]
    assert log[-1]["loss"] < 0.7 * log[0]["loss"]
    assert checkpoint.load_checkpoint(tmp_path / "run/model").shape.layers == 2
    assert trained(tmp_path, project, SETTINGS, "--init", start) == log


def test_an_adapter_changes_the_layers_of_the_model_under_it(tmp_path, project, monkeypatch):
    start = save_tiny_context(tmp_path / "start")
    for module in ("models.causal.checkpoint", "training.context.trainer"):
        monkeypatch.setattr(f"contextor.{module}.SHIPPED", start)
    log = trained(tmp_path, project, f"adapter_rank = 4\n{SETTINGS}")
    assert log[-1]["loss"] < log[0]["loss"]
    before, after = (
        checkpoint.load_checkpoint(folder).llama().state_dict()
        for folder in (start, tmp_path / "run/model")
    )
    changed = {name.split(".")[-2] for name in before if not before[name].equal(after[name])}
    assert changed == {"qkv", "out", "gate_up", "down"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--context"], "give --data"),
        (["--workspace", "."], "needs --context"),
        (["--context", "--workspace", "missing"], "not a folder"),
        (["--context", "--workspace", "."], "no Python files"),
        (["--context", "--workspace", ".", "--init", "other"], "doesn't go with --init"),
    ],
)
def test_a_bad_command_gets_one_line(tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    assert main(["train", "--out", "run", *options]) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
