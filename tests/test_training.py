"""`contextor train` and `contextor eval`, on a tiny encoder and a made-up data set."""

import ast
import json
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import BUILTINS, free_names
from contextor.evaluation.answers import answers_of, scope_of
from contextor.evaluation.rows import is_dev, read_rows
from contextor.grammar.tokens import Token
from contextor.recipes.corpus import read_corpus
from contextor.recipes.example import Example
from contextor.sce.checkpoint import load_checkpoint as load_sce
from contextor.seq2tree.checkpoint import load_checkpoint
from contextor.training.config import DEFAULT_CONFIG, Share, TrainingConfig, preset, read_config
from contextor.training.dataset import Dataset
from contextor.training.filling import fill_recipe
from contextor.training.initialisation import from_checkpoint
from contextor.training.loss import gold_probability
from contextor.training.near_copies import NearCopies
from contextor.training.run import Run
from contextor.training.state import read_progress
from contextor.training.trainer import train
from contextor_lsp.cli import _PRESETS, main
from lsp_client import Client
from workshop import make_workshop, write_rows, write_test_rows


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    arguments = make_workshop(folder)
    assert main([*arguments, "--out", str(folder / "run")]) == 0
    return folder, arguments


def test_a_trained_model_copies_names_that_it_never_saw(finished, tmp_path, capsys):
    write_test_rows(tmp_path)
    model, plot = str(finished[0] / "run/model"), tmp_path / "lengths.png"
    assert main(["eval", "--data", str(tmp_path), "--model", model, "--plot", str(plot)]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert scores.items() >= {"rows": 3, "bleu": 100, "exact_match": 100, "validity": 100}.items()
    assert scores["left_to_right"]["bleu"] == scores["right_to_left"]["bleu"] == 100
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_an_lstm_trains_its_noise_mask_and_serves_an_editor(tmp_path):
    arguments = make_workshop(tmp_path, "decoder = 'lstm'\nseparate_heads = true")
    assert main([*arguments, "--out", str(tmp_path / "run")]) == 0
    start, end = (load_checkpoint(tmp_path / "run" / name).network for name in ("start", "model"))
    for name, weight in start.decoder.noise_mask.named_parameters():
        assert not torch.allclose(weight, end.decoder.noise_mask.get_parameter(name), atol=1e-3)
    further = from_checkpoint(load_checkpoint(tmp_path / "run/model"), [Token("name", "abs")])
    assert answers_of(further, [Example("", "sort `rows`", "")])[0].code == "sorted(rows)"
    with Client({"model": str(tmp_path / "run/model"), "sources": ["seq2tree"]}) as editor:
        editor.open("rows = [3, 1]\n# sort `rows`\n")
        assert "sorted(rows)" in editor.actions(1)[0]["title"]


def test_a_plainly_reversed_direction_learns_to_write_whole_trees(tmp_path):
    arguments = make_workshop(tmp_path, "order = 'reversed'")
    assert main([*arguments, "--out", str(tmp_path / "run")]) == 0
    generator = load_checkpoint(tmp_path / "run/model")
    [answer] = answers_of(generator, [Example("", "sort `rows`", "")])
    assert answer.left_to_right == answer.right_to_left == "sorted(rows)"


@pytest.mark.parametrize("name", [path.stem for path in preset("").parent.glob("*.toml")])
def test_each_preset_takes_training_steps(finished, tmp_path, name):
    """With the tiny encoder and a narrow decoder, and for the large ones in mixed precision."""
    folder, config = finished[0], read_config(preset(name), TrainingConfig)
    model = config.model.model_copy(update={"encoder": str(folder / "bert"), "hidden": 24})
    short = {"epochs": 1, "dev_rows": 1, "mix": {"conala-train": Share(per_epoch=64)}}
    short["bfloat16"] = name.startswith("paper")
    train(config.model_copy(update={"model": model, **short}), folder, Run(tmp_path), print, "cpu")
    start, end = (load_checkpoint(tmp_path / part).network for part in ("start", "model"))
    assert end.config == model
    assert not torch.equal(start.bridge[0].bias, end.bridge[0].bias)
    assert name in _PRESETS


def test_a_generator_starts_from_sce(finished, tmp_path):
    embeddings = Path(__file__).with_name("checkpoints") / "sce-format-1"
    assert main([*finished[1], "--init", str(embeddings), "--out", str(tmp_path)]) == 0
    encoder = load_checkpoint(tmp_path / "start").network.encoder.state_dict()
    for name, weight in load_sce(embeddings).embedder.network.encoder.state_dict().items():
        assert torch.allclose(encoder[name], weight, atol=1e-6), name


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes_to_the_same_weights(finished, tmp_path, stop):
    folder, arguments = finished
    arguments, state = [*arguments, "--out", str(tmp_path)], tmp_path / "state.safetensors"
    with subprocess.Popen(
        [sys.executable, "-m", "contextor_lsp", *arguments], stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not (state.exists() and read_progress(state).batch):
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.communicate()[1]
    assert read_progress(state).epoch < 2
    assert main(arguments) == 0
    resumed, unbroken = load_file(state), load_file(folder / "run/state.safetensors")
    assert all(torch.equal(resumed[name], unbroken[name]) for name in unbroken)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"{oops", "not JSON"),
        (b"[1]", "JSON object"),
        (b'{"intent": "x"}', "`snippet`"),
        (b'{"intent": 3, "snippet": "x"}', "`intent`"),
        (b'{"intent": "x", "snippet": "print x"}', "not Python"),
        (b'{"intent": "\xe9", "snippet": "x"}', "decode"),
    ],
)
def test_a_malformed_row_is_named_and_costs_no_progress(finished, tmp_path, capsys, row, cause):
    folder, arguments = finished
    (tmp_path / "conala-train.jsonl").write_bytes(b'{"intent": "a", "snippet": "a"}\n' + row)
    state = (folder / "run/state.safetensors").read_bytes()
    assert main([*arguments, "--data", str(tmp_path), "--out", str(folder / "run")]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "conala-train.jsonl, line 2" in line
    assert cause in line
    assert (folder / "run/state.safetensors").read_bytes() == state


def test_rows_saved_on_windows_read_the_same(tmp_path):
    row = '{"intent": "café \u2028x", "snippet": "x"}'
    (tmp_path / "clean.jsonl").write_bytes(f"{row}\n{row}\n".encode())
    (tmp_path / "windows.jsonl").write_bytes(f"\ufeff{row}\r\n\r\n{row}".encode())
    assert read_rows(tmp_path, "windows") == read_rows(tmp_path, "clean")


def test_a_run_is_not_overwritten_by_another(finished, capsys):
    folder, arguments = finished
    assert main([*arguments, "--seed", "9", "--out", str(folder / "run")]) == 1
    assert "other settings" in capsys.readouterr().err


def test_a_misspelt_setting_is_named(tmp_path, capsys):
    (tmp_path / "run.toml").write_text("epocs = 3\n[mix]\nrecipes = { per_epoch = 1 }")
    assert main(["train", "--data", ".", "--config", str(tmp_path / "run.toml"), "--out", "x"]) == 1
    assert "epocs" in capsys.readouterr().err


def test_training_continues_from_a_checkpoint_with_new_tokens(finished, tmp_path):
    folder, arguments = finished
    rows = [{"intent": f"a `v{n}`", "snippet": f"abs(v{n})", "question_id": n} for n in range(40)]
    write_rows(tmp_path / "conala-train.jsonl", rows)
    more = ["--data", str(tmp_path), "--init", str(folder / "run/model")]
    assert main([*arguments, *more, "--out", str(tmp_path / "run")]) == 0
    old, new = load_checkpoint(folder / "run/model"), load_checkpoint(tmp_path / "run/start")
    size = len(old.featurizer.vocabulary)
    assert ("name", "abs") in new.featurizer.vocabulary.actions[size:]
    assert torch.allclose(new.network.actions.weight[:size], old.network.actions.weight, atol=1e-6)


def test_dev_questions_are_kept_out_of_every_source(finished, tmp_path):
    rows = [{"intent": "a", "snippet": f"f({n})", "question_id": n} for n in range(100)]
    for name in ("conala-train", "other"):
        write_rows(tmp_path / f"{name}.jsonl", rows)
    config = read_config(finished[0] / "run.toml", TrainingConfig)
    mix = dict.fromkeys(("other", "conala-train"), config.mix["conala-train"])
    dataset = Dataset(config.model_copy(update={"mix": mix}), tmp_path)
    trained = {example.code for example in dataset.epoch(0)}
    assert trained == {row.snippet for row in read_rows(tmp_path, "other") if not is_dev(row)}
    assert len(trained) < 100


def test_near_copies_of_test_rows_are_recognised(tmp_path):
    row = {"intent": "weigh the kiln `k` in grams", "snippet": "n = k.weigh('g')"}
    write_rows(tmp_path / "test.jsonl", [row])
    copies = NearCopies([tmp_path / "test.jsonl"])
    assert copies.has("weigh V0 in grams", "V0.weigh('S0')")
    assert not copies.has("how heavy is V0", "V0.weigh('S0')")
    assert not copies.has("weigh V0 in grams", "V0.mass('S0')")


def test_a_filled_recipes_variables_are_in_scope_or_now_and_then_only_in_the_comment():
    rng, incomplete = random.Random(0), 0
    for recipe in rng.sample(read_corpus(), 300):
        example = fill_recipe(rng, recipe, rng.choice(recipe.phrasings))
        visible = {symbol.name.partition(".")[0] for symbol in scope_of(example).symbols}
        needed = {name.id for name in free_names(ast.parse(example.code))}
        missing = needed - BUILTINS - set(LIBRARIES) - visible
        assert all(name in example.comment for name in missing), example
        incomplete += bool(missing)
    assert 0 < incomplete < 30


def test_sampling_grows_with_training_and_falls_along_the_sequence():
    config, steps = read_config(DEFAULT_CONFIG, TrainingConfig), torch.tensor([0.0, 1.0])
    assert gold_probability(config, 0, steps).tolist() == pytest.approx([0.8, 1])
    assert gold_probability(config, 1, steps).tolist() == pytest.approx([0.95**5 - 0.2, 0.95**5])
    steep = config.model_copy(update={"lambda1": 0.1})
    assert gold_probability(steep, 1, steps)[0] == 0
