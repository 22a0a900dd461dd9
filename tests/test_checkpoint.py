import ast
import json
import shutil
from pathlib import Path

import pytest
import torch

from contextor.context.symbols import Scope
from contextor.devices import CPU, choose_device
from contextor.errors import ContextorError
from contextor.grammar.permissions import MODULE_BODY
from contextor.seq2tree.checkpoint import SHIPPED, load_checkpoint, save_checkpoint
from contextor.seq2tree.proposer import Seq2Tree
from tiny import tiny_generator

# Stands for what users have trained. Never regenerate it: add a folder for each new format.
FORMAT_1 = Path(__file__).with_name("checkpoints") / "format-1"
FORMAT_2 = FORMAT_1.with_name("format-2")  # An LSTM, with separate heads.


def best_code(generator, comment):
    return ast.unparse(generator.generate(comment, Scope(), MODULE_BODY)[0].module)


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=["1", "2"])
def test_each_format_opens_and_answers(folder):
    generator = load_checkpoint(folder)
    assert best_code(generator, "length of `parcels`") == "len(parcels)"
    assert best_code(generator, "sort `rows`") == "sorted(rows)"


def test_saving_keeps_every_weight_to_within_its_rounding(tmp_path):
    generator = tiny_generator()
    save_checkpoint(generator, tmp_path / "model")
    loaded = load_checkpoint(tmp_path / "model").network.state_dict()
    for name, weight in generator.network.state_dict().items():
        assert (loaded[name] - weight).abs().max() <= weight.abs().max() / 250, name


@pytest.mark.parametrize("name", [path.name for path in sorted(FORMAT_1.iterdir())])
@pytest.mark.parametrize("damage", ["missing", "cut short", "one bit"])
def test_damage_is_named(tmp_path, name, damage):
    path = shutil.copytree(FORMAT_1, tmp_path / "model") / name
    data = path.read_bytes()
    path.write_bytes(data[:-9] if damage == "cut short" else data[:-1] + bytes([data[-1] ^ 1]))
    if damage == "missing":
        path.unlink()
    with pytest.raises(ContextorError, match=name):
        load_checkpoint(path.parent)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "checkpoint.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(ContextorError, match=r"format 99.*upgrade"):
        load_checkpoint(tmp_path)


def test_the_shipped_weights_keep_to_their_budget():
    sizes = [path.stat().st_size for path in SHIPPED.parent.rglob("*") if path.is_file()]
    assert max(sizes) < 15 << 20
    assert 1 << 20 < sum(sizes) <= 190 << 20


def test_a_failing_device_gives_one_message_and_the_cpu_answers():
    messages = []
    # Tensors on torch's `meta` device have no data, so it really fails in the middle of a search.
    generator = Seq2Tree(FORMAT_1, torch.device("meta"), messages.append)
    assert [best_code(generator, "sort `rows`") for _ in range(2)] == ["sorted(rows)"] * 2
    assert len(messages) == 1
    assert "using the CPU" in messages[0]


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
@pytest.mark.parametrize(("name", "count"), [("auto", 0), ("cpu", 0), ("cuda", 1)])
def test_only_a_gpu_that_was_asked_for_is_missed(name, count):
    messages = []
    assert choose_device(name, messages.append) == CPU
    assert len(messages) == count
