"""The context model's networks, its cache of branches, the search and the checkpoint."""

import ast
import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from llguidance import LLTokenizer
from torch.nn.functional import scaled_dot_product_attention

from contextor.cancellation import Cancelled, only_while
from contextor.devices import CPU
from contextor.errors import ContextorError
from contextor.models.causal import grammar
from contextor.models.causal.checkpoint import SHIPPED, load_checkpoint
from contextor.models.causal.cpu_network import CpuNetwork
from contextor.models.causal.gpu_network import GpuNetwork
from contextor.models.causal.reader import Branch, Reader
from contextor.models.causal.search import Plan, search
from contextor.models.causal.vocabulary import Vocabulary
from contextor.sources.context.prompt import CODE, END, Encoder, Prompt
from tiny_context import save_tiny_context

PROMPT = Prompt("import os\nnames = os.listdir()\n" * 12, "", "", "the longest name")


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_context(tmp_path_factory.mktemp("tiny") / "model", most_tokens=200)


@pytest.fixture(scope="module")
def shipped():
    shape, weights, tokenizer = load_checkpoint()
    vocabulary = Vocabulary(LLTokenizer(tokenizer, shape.vocabulary, END), shape.vocabulary)
    encoder = Encoder(tokenizer)
    tokens = [*encoder.file(PROMPT), *encoder.request(PROMPT), CODE]
    return Reader(CpuNetwork(shape, weights, 2)), vocabulary, tokens


@torch.no_grad()
def in_one_pass(llama, tokens):
    def attend(_, *heads):
        return scaled_dot_product_attention(*heads, is_causal=True, enable_gqa=True)

    states = llama(torch.tensor([tokens]), torch.arange(len(tokens))[None], attend)
    return llama.logits(states[0]).log_softmax(-1).numpy()


@pytest.mark.parametrize(("runtime", "tolerance"), [("torch", 1e-3), ("onnxruntime", 0.5)])
def test_any_branches_get_what_one_pass_gives(tiny, runtime, tolerance):
    llama, (shape, weights, _) = load_checkpoint(tiny).llama(), load_checkpoint(tiny)
    network = GpuNetwork(llama, CPU) if runtime == "torch" else CpuNetwork(shape, weights, 1)
    reader, rng, trunk = Reader(network), random.Random(0), []
    for _ in range(6):  # The cache is small, so it also fills up.
        trunk = [*trunk[: rng.randrange(150)], *rng.choices(range(9, 99), k=150)][:150]
        reader.begin(trunk)
        for _ in range(6):
            paths = [rng.choices([9, 10], k=rng.randint(1, 20)) for _ in range(rng.randint(1, 4))]
            branches = [Branch(path, rng.randint(1, len(path))) for path in paths]
            found = reader.log_probabilities(branches)
            for (path, count), rows in zip(branches, found, strict=True):
                assert np.abs(rows - in_one_pass(llama, trunk + path)[-count:]).max() < tolerance


def test_int8_stays_near_the_shipped_weights(shipped):
    reader, _, tokens = shipped
    reader.begin(tokens[:-30])
    # After a decoy, which it must neither see nor count among its positions.
    _, rounded = reader.log_probabilities([Branch(tokens[:-41:-1]), Branch(tokens[-30:], 30)])
    exact = in_one_pass(load_checkpoint().llama(), tokens)[-30:]
    assert (np.exp(exact) * (exact - rounded)).sum(1).mean() < 0.03


def test_the_search_gives_the_same_whatever_was_read_before(shipped):
    reader, vocabulary, tokens = shipped
    drafts = search(reader, vocabulary, tokens, grammar.answer(), Plan(40, width=4))
    assert len({draft.text for draft in drafts}) >= 4
    assert "key=len" in drafts[0].text
    search(reader, vocabulary, [*tokens[:140], CODE], grammar.answer(), Plan(3))
    assert search(reader, vocabulary, tokens, grammar.answer(), Plan(40, width=4)) == drafts


def test_the_search_scores_as_teacher_forcing_does(shipped):
    _, vocabulary, tokens = shipped
    reader = Reader(GpuNetwork(llama := load_checkpoint().llama(), CPU))  # It doesn't round.
    drafts = search(reader, vocabulary, tokens, grammar.answer(), Plan(40, width=4))
    long = [CODE, *tokens[:110]]
    *forced, in_pieces = reader.scores([*([CODE, *draft.tokens] for draft in drafts), long])
    for draft, scores in zip(drafts, forced, strict=True):
        assert scores == pytest.approx(draft.scores, abs=0.01)
    whole = in_one_pass(llama, tokens[:-1] + long[:-1])[-110:]
    assert in_pieces == pytest.approx(whole[range(110), long[1:]].tolist(), abs=0.01)


def test_a_search_that_is_cancelled_leaves_the_cache_sound(shipped):
    reader, vocabulary, tokens = shipped
    arguments = reader, vocabulary, tokens, grammar.answer(), Plan(40, width=3)
    whole, chances = search(*arguments), iter([True] * 5)
    with pytest.raises(Cancelled), only_while(lambda: next(chances, False)):
        search(*arguments)
    assert search(*arguments) == whole


class Noise:
    """Likes a few pieces of Python, in any order."""

    most_tokens, chunk, read_ahead, can_branch, can_rewind = 2000, 64, 4, True, True

    def __init__(self, liked, seed):
        self._liked, self._random = liked, np.random.default_rng(seed)

    def read(self, reading):
        rows = np.full((len(reading.rows), 49152), -30, np.float32)
        rows[:, self._liked] = -self._random.exponential(size=(len(rows), len(self._liked)))
        return rows


def test_whatever_the_probabilities_every_draft_parses(shipped):
    encoder = Encoder((SHIPPED / "tokenizer.json").read_text("utf-8"))
    pieces = ["if", " x", "x", ":", "(", ")", "[", "]", " =", ",", "\n", "\n   ", " for", '"', "."]
    liked = [END, *(token for piece in pieces for token in encoder.text(piece))]
    drafts = [
        draft
        for seed in range(30)
        for draft in search(
            Reader(Noise(liked, seed)), shipped[1], [9, CODE], grammar.answer(), Plan(30, width=4)
        )
    ]
    assert sum(not draft.is_cut_off for draft in drafts) >= 10
    assert all(draft.is_cut_off or ast.parse(draft.text).body for draft in drafts)


def test_format_1_opens_and_answers():
    folder = Path(__file__).with_name("checkpoints") / "context-1"  # Never regenerate it.
    shape, weights, _ = load_checkpoint(folder)
    reader = Reader(CpuNetwork(shape, weights, 1))
    reader.begin([7, 9])
    [[row]] = reader.log_probabilities([Branch([40_000])])
    assert row.argmax() == 40_000  # It was made to repeat a token, and this is in the second piece.


def test_a_later_format_and_damage_are_named(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "model")
    manifest = json.loads((folder / "checkpoint.json").read_text())
    (folder / "weights-0.safetensors").write_bytes(b"")
    with pytest.raises(ContextorError, match=r"weights-0\.safetensors doesn't match"):
        load_checkpoint(folder)
    (folder / "checkpoint.json").write_text(json.dumps(manifest | {"format": 2}))
    with pytest.raises(ContextorError, match=r"format 2.*upgrade"):
        load_checkpoint(folder)
    with pytest.raises(ContextorError, match="not a context model"):
        load_checkpoint(SHIPPED.with_name("sce"))
