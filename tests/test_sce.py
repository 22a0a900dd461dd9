"""The embedding model: its views of code, its training and its measure."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
import torch

from contextor.context.callables import Excerpt
from contextor.context.compiling import compiles
from contextor.devices import CPU
from contextor.errors import ContextorError
from contextor.evaluation.packages import read_packages
from contextor.evaluation.search import bm25_scores, mean_reciprocal_rank
from contextor.recipes.descriptions import read_described
from contextor.sce.checkpoint import load_checkpoint
from contextor.sce.config import EmbeddingConfig
from contextor.sce.embedder import Embedder
from contextor.sce.features import Featurizer
from contextor.sce.network import EmbeddingNetwork
from contextor.sce.service import Sce
from contextor.sce.views import view_of
from contextor.seq2tree.checkpoint import SHIPPED as GENERATOR
from contextor.training.sce.mutations import mutated
from contextor_lsp.cli import main
from shipped import shipped_sce
from test_workspace_files import write
from tiny import tiny_bert

# Stands for what users have trained. Never regenerate it: add a folder for each new format.
FORMAT_1 = Path(__file__).with_name("checkpoints") / "sce-format-1"
LETTERS = "abcdefgh"


def tiny_embedder(**shape):
    torch.manual_seed(0)
    (encoder, tokenizer), config = tiny_bert(), EmbeddingConfig(path_width=4, **shape)
    return Embedder(
        EmbeddingNetwork(config, encoder).eval(), Featurizer(tokenizer.backend_tokenizer, config)
    )


def test_code_is_seen_as_split_words_and_as_paths():
    words, paths = view_of("maxPrice - low_fee  # why", 8)
    assert words == "max price - low fee"
    assert paths == [("max price", ("↑binary_operator-",), "low fee")]


@pytest.mark.parametrize("shape", [{}, {"pooling": "max"}, {"shares_encoder": False}, {"paths": 0}])
def test_a_vector_does_not_depend_on_its_batch(shape):
    embedder, texts = tiny_embedder(**shape), ["a", "", "sum(a[b] for b in c if d)", "def f(:\0"]
    alone = np.concatenate([embedder.codes([text]) for text in texts])
    assert np.allclose(embedder.codes(texts), alone, atol=1e-5)
    assert np.allclose(np.linalg.norm(alone, axis=1), 1)
    assert np.allclose(
        embedder.comments(texts)[0].vector, embedder.comments(["a"])[0].vector, atol=1e-5
    )


@pytest.mark.parametrize("paths", [0, 8])
def test_only_paths_tell_two_trees_with_the_same_words_apart(paths):
    first, second = tiny_embedder(paths=paths).codes(["a(b(c))", "a(b, c)"])
    assert np.allclose(first, second, atol=1e-6) == (paths == 0)


@pytest.mark.parametrize(
    ("code", "wrong"),
    [
        ("max(a)", {"min(a)"}),
        ("a - b", {"b - a", "a + b"}),
        ("f(a, b)", {"f(b, a)"}),
        ("sorted(a, reverse=True)", {"sorted(a)"}),
        ("print(a)", {None}),
    ],
)
def test_mutations_change_the_meaning(code, wrong):
    assert {mutated(random.Random(seed), code) for seed in range(20)} == wrong


def test_described_definitions_compile():
    definitions = [each for group in read_described() for each in group]
    assert len(definitions) > 1000
    assert [each.code for each in definitions if not compiles(each.code)] == []


def test_the_measure_counts_ranks_and_gives_ties_no_credit():
    assert mean_reciprocal_rank(np.array([[2.0, 1], [2, 1]])) == 0.75
    assert mean_reciprocal_rank(np.zeros((3, 3))) == 0.5
    functions = [Excerpt(f"def get_{name}s(): ...", f"Get the {name}.") for name in ("cat", "dog")]
    assert mean_reciprocal_rank(bm25_scores(functions)) == 1


def write_package(data, name, licence):
    """Each docstring has the letters that follow its function's, so no word is shared."""
    functions = [
        f'def {a}_{b}():\n    """{" ".join(chr(ord(c) + 10) for c in a + b)} sum of the"""\n'
        for a in LETTERS
        for b in LETTERS
        if a < b
    ]
    files = {
        f"{name}/code.py": "# it was like this before\n" + "".join(functions),
        f"{name}-1.dist-info/METADATA": f"Name: {name}\nVersion: 1\nLicense: {licence}\n",
        f"{name}-1.dist-info/RECORD": f"{name}/code.py,,\n",
    }
    write(data / "packages", files)


def make_workshop(folder, monkeypatch):
    """Returns the arguments of a run that takes a few seconds."""
    monkeypatch.setattr("sysconfig.get_path", lambda _: str(folder / "no-standard-library"))
    torch.manual_seed(0)
    for part in tiny_bert():
        part.save_pretrained(folder / "bert")
    for name, licence in {"mine": "MIT", "theirs": "GPL", "sanic": "MIT", "bokeh": "BSD"}.items():
        write_package(folder, name, licence)
    (folder / "run.toml").write_text(f"""
        epochs = 2
        batch_size = 28
        learning_rate = 1e-2
        encoder_learning_rate = 2e-2
        frozen_layers = 0
        [model]
        encoder = '{folder / "bert"}'
        path_width = 4
        [mix]
        docstrings = {{ per_epoch = 3000 }}
        compositions = {{ per_epoch = 28 }}
        generator-errors = {{ per_epoch = 2 }}
        remarks = {{ per_epoch = 100 }}
    """)
    return ["--sce", "--data", str(folder), "--device", "cpu"]


def interrupt(*_):
    raise KeyboardInterrupt


def test_training_learns_what_words_alone_cannot(tmp_path, monkeypatch, capsys):
    arguments, run = make_workshop(tmp_path, monkeypatch), tmp_path / "run"
    assert [package.name for package in read_packages(tmp_path, "train")][:-1] == ["mine"]
    training = ["train", *arguments, "--config", str(tmp_path / "run.toml"), "--out", str(run)]
    assert main(training) == 0
    assert all(wrong for _, _, wrong, _ in json.loads((run / "generator-errors.json").read_bytes()))
    capsys.readouterr()
    assert main(["eval", *arguments, "--model", str(run / "model")]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["sce"] > 0.8 > 0.4 > max(figures["bm25"], figures["untuned_encoder"])
    further = [*training[:-1], str(tmp_path / "further"), "--init", str(run / "model")]
    with monkeypatch.context() as patch:
        patch.setattr("contextor.training.sce.trainer._EmbeddingLoop.loss", interrupt)
        assert main(further) == 130
    old, new = (load_checkpoint(f).embedder for f in (run / "model", tmp_path / "further/start"))
    assert old.codes(["a_b"]) == pytest.approx(new.codes(["a_b"]), abs=1e-4)
    assert main(further) == 0 and (tmp_path / "further/model").is_dir()
    assert main(["train", "--data", str(tmp_path), "--out", str(run)]) == 1
    assert "other settings" in capsys.readouterr().err


def test_format_1_opens_and_answers():
    sce = Sce(FORMAT_1, CPU, pytest.fail)
    codes = sce.codes(["def a_b():\n    ...", "def c_d():\n    ..."])
    assert [(codes @ sce.comment(f"{t} sum of the").vector).argmax() for t in ("k l", "m n")] == [
        0,
        1,
    ]


def test_the_other_kind_of_checkpoint_is_refused():
    with pytest.raises(ContextorError, match="not an embedding model"):
        load_checkpoint(GENERATOR)


def test_a_failing_device_gives_one_message_and_the_cpu_answers():
    messages = []
    assert Sce(FORMAT_1, torch.device("meta"), messages.append).codes(["a"]).any()
    assert len(messages) == 1


@pytest.mark.parametrize(
    ("comment", "right", "wrong"),
    [
        ("cheapest of the fares", "min(fares)", "max(fares)"),
        ("sort fares, highest first", "sorted(fares, reverse=True)", "sorted(fares)"),
        ("fares over 5", "[x for x in fares if x > 5]", "[x for x in fares if x < 5]"),
    ],
)
def test_the_shipped_model_tells_near_misses_apart(comment, right, wrong):
    first, second = shipped_sce().codes([right, wrong]) @ shipped_sce().comment(comment).vector
    assert first > second
