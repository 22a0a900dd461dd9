"""Properties of the network and the search that hold for any weights."""

import ast
import random

import pytest
import torch

from contextor.checks.gate import Gate
from contextor.checks.printing import indented, print_code
from contextor.checks.rejection import Rejected
from contextor.context.compiling import compiles
from contextor.context.lines import with_insertions
from contextor.context.request import read
from contextor.context.symbols import Scope
from contextor.devices import CPU
from contextor.grammar.asdl import python_grammar
from contextor.grammar.from_ast import from_ast
from contextor.grammar.masks import Masks
from contextor.grammar.permissions import FUNCTION_BODY, MODULE_BODY
from contextor.grammar.reversal import Backwards, Reversed, any_field, reversed_derivation
from contextor.grammar.to_ast import to_ast
from contextor.grammar.transitions import Direction
from contextor.seq2tree.features import batch_sources, batch_trees
from contextor.seq2tree.generator import Generator
from contextor.seq2tree.network import Memory, log_likelihoods
from contextor.seq2tree.rescoring import rescore
from contextor.seq2tree.source import build_source
from contextor.seq2tree.step import FixedStep
from tiny import tiny_generator

pytestmark = pytest.mark.usefixtures("without_gradients")


@pytest.fixture
def without_gradients():
    with torch.no_grad():
        yield


LSTM = {"decoder": "lstm", "separate_heads": True}
VARIANTS = {
    "transformer": {},
    "lstm": LSTM,
    "one direction": {"directions": 1},
    "one lstm": {**LSTM, "directions": 1},
    "reversed": {"order": "reversed"},
}
each_decoder = pytest.mark.parametrize("shape", [{}, LSTM], ids=["transformer", "lstm"])
each_variant = pytest.mark.parametrize("shape", VARIANTS.values(), ids=VARIANTS)


def encoded(generator, comment, code):
    featurizer = generator.featurizer
    source = featurizer.encode_source(build_source(comment, Scope()))
    tree = from_ast(ast.parse(code), featurizer.vocabulary.grammar)
    return source, featurizer.encode_tree(tree, source, generator.network.config)


def forced_scores(network, pairs, sharing):
    sources = batch_sources([source for source, _ in pairs], CPU)
    trees = batch_trees([tree for _, tree in pairs], CPU)
    choices = network.forced(network.encode(sources), trees, trees.actions, sharing)
    return log_likelihoods(choices, trees, sources)


@each_variant
def test_padding_changes_no_score(shape):
    generator = tiny_generator(**shape)
    short = encoded(generator, "length of `parcels`", "af(parcels)")
    long = encoded(
        generator, "sort the `rows` and print 'done' 3 times", "af(rows, 'done', [3, 1])"
    )
    [alone] = forced_scores(generator.network, [short], sharing=True)
    padded, _ = forced_scores(generator.network, [short, long], sharing=True)
    assert torch.allclose(alone.sum(-1), padded.sum(-1), atol=1e-4)


@each_decoder
def test_a_direction_sees_the_others_past_only_when_sharing(shape):
    decoder = tiny_generator(**shape).network.decoder
    inputs, memory = torch.randn(1, 2, 5, 16), torch.randn(1, 3, 16)
    changed = inputs.clone()
    changed[0, 1, 2] = torch.randn(16)

    def moved(sharing):
        mask = torch.ones(1, 3, dtype=torch.bool)
        before, after = (decoder(i, memory, mask, sharing)[0, 0] for i in (inputs, changed))
        return ((before - after).abs().amax(-1) > 1e-5).tolist()

    assert moved(sharing=True) == [False, False, True, True, True]
    assert moved(sharing=False) == [False] * 5


@each_decoder
def test_cached_steps_match_the_full_pass_through_reordering(shape):
    decoder = tiny_generator(**shape).network.decoder
    inputs, memory = torch.randn(1, 2, 6, 16), torch.randn(1, 3, 16)
    full = decoder(inputs, memory, torch.ones(1, 3, dtype=torch.bool), True)[0]
    stepper = decoder.start(memory, torch.ones(1, 3, dtype=torch.bool), beam=3)
    for step in range(6):
        beams = torch.randn(2, 3, 16)
        beams[:, 0] = beams[:, 2] = inputs[0, :, step]
        parents, lengths = torch.tensor([[2, 1, 0]] * 2), torch.tensor([step + 1] * 2)
        states = stepper.step(beams, parents, lengths, torch.tensor([step]), step + 1)
        assert torch.allclose(states[:, 0], full[:, step], atol=1e-5)


@each_decoder
def test_a_finished_leader_is_seen_only_up_to_its_length(shape):
    decoder = tiny_generator(**shape).network.decoder
    inputs, memory = torch.randn(3, 2, 1, 16), torch.randn(1, 3, 16)

    def last_state(after_the_end):
        stepper = decoder.start(memory, torch.ones(1, 3, dtype=torch.bool), beam=1)
        steps = [*inputs[:2], torch.stack([inputs[2, 0], after_the_end])]
        for step, lengths in enumerate(torch.tensor([[1, 1], [2, 2], [3, 2]])):
            parents = torch.zeros(2, 1, dtype=torch.long)
            states = stepper.step(steps[step], parents, lengths, torch.tensor([step]), 3)
        return states[0]

    assert torch.allclose(last_state(torch.randn(1, 16)), last_state(torch.randn(1, 16)))


@each_variant
def test_fixed_shapes_find_the_same_trees_from_one_source_to_the_next(shape):
    free = tiny_generator(max_steps=12, **shape)
    fixed = Generator(free.network, free.featurizer, has_fixed_shapes=True)
    for comment in ("sum of `af` 'x' 7", "print the " * 50, "sort `rows`"):
        ours, theirs = (g.generate(comment, Scope(), MODULE_BODY) for g in (fixed, free))
        assert [ast.dump(r.module) for r in ours] == [ast.dump(r.module) for r in theirs] != []


@each_decoder
def test_a_step_asks_the_host_for_nothing(shape):
    """A CUDA graph could not hold it. Tensors on the meta device have no values to ask for."""
    generator, meta = tiny_generator(**shape), torch.device("meta")
    source = generator.featurizer.encode_source(build_source("sort `rows`", Scope()))
    memory = Memory(
        torch.empty(1, len(source.pieces), 16, device=meta), batch_sources([source], meta)
    )
    assert FixedStep(generator.network.to(meta), memory, beam=3)._run().shape == (2, 2, 3)


@each_variant
def test_trees_that_share_beginnings_score_as_they_do_alone(shape):
    generator = tiny_generator(**shape)
    codes = ("af(parcels)", "af(parcels, 1)", "bf(parcels)", "parcels", "af(parcels)")
    pairs = [encoded(generator, "length of `parcels`", code) for code in codes]
    memory = generator.network.encode(batch_sources([pairs[0][0]], CPU))
    scores = rescore(generator.network, memory, [tree for _, tree in pairs])
    alone = forced_scores(generator.network, pairs, sharing=False).sum(-1)
    assert torch.allclose(torch.tensor(scores), alone, atol=1e-3)


def test_search_scores_match_teacher_forcing():
    generator = tiny_generator(theta=0, max_steps=12)
    featurizer, network = generator.featurizer, generator.network
    source = featurizer.encode_source(build_source("sum of `af` `parcels` 'x' 7", Scope()))
    memory = network.encode(batch_sources([source], CPU))
    finished = generator.search().run(memory, source, MODULE_BODY, beam=20)
    assert len(finished) == 40
    for tree, direction, score, _ in finished:
        pair = source, featurizer.encode_tree(tree, source, network.config)
        [forced] = forced_scores(network, [pair], False)
        assert score == pytest.approx(forced[direction].sum().item(), abs=1e-3)


@each_decoder
def test_one_direction_searches_alone(shape):
    generator = tiny_generator(directions=1, max_steps=12, **shape)
    results = generator.generate("sum of `af` 'x' 7", Scope(), MODULE_BODY)
    assert [side for result in results for side in result.best_of] == [Direction.LEFT_TO_RIGHT]
    source = generator.featurizer.encode_source(build_source("sum of `af` 'x' 7", Scope()))
    memory = generator.network.encode(batch_sources([source], CPU))
    for tree, _, score, _ in generator.search().run(memory, source, MODULE_BODY, beam=5):
        pair = source, generator.featurizer.encode_tree(tree, source, generator.network.config)
        forced = forced_scores(generator.network, [pair], sharing=True)
        assert score == pytest.approx(forced.sum().item(), abs=1e-3)


def test_separate_heads_share_one_whole_probability():
    generator = tiny_generator(**LSTM)
    network, vocabulary = generator.network, generator.featurizer.vocabulary
    network.heads.gate.normal_()
    source, tree = encoded(generator, "sum of `parcels`", "af(parcels).bf + 1")
    sources, trees = batch_sources([source], CPU), batch_trees([tree], CPU)

    def probabilities():
        choices = network.forced(network.encode(sources), trees, trees.actions, True)
        both = torch.cat(choices, -1)[0].exp()
        return both.tensor_split([len(vocabulary) - len(vocabulary.tokens)], -1)

    constructors, primitives = probabilities()
    assert torch.allclose(constructors.sum(-1) + primitives.sum(-1), torch.tensor(1.0))
    assert (constructors.sum(-1) == 0).any() and (primitives.sum(-1) == 0).any()
    network.heads.primitive.weight.normal_()
    assert torch.allclose(probabilities()[0], constructors)
    assert not torch.allclose(probabilities()[1], primitives)


@each_decoder
def test_attention_is_on_the_source_and_the_other_sides_past(shape):
    decoder = tiny_generator(**shape).network.decoder
    usable = torch.tensor([[True, True, False]])
    source, other, _ = decoder.attention(torch.randn(1, 2, 5, 16), torch.randn(1, 3, 16), usable)
    assert torch.allclose(source[..., :2].sum(-1), torch.ones(2, 5))
    assert torch.allclose(other.tril().sum(-1), torch.ones(2, 5))


def test_the_noise_mask_zeroes_the_weights_below_its_threshold():
    decoder = tiny_generator(**LSTM).network.decoder
    decoder.noise_mask.bias.fill_(torch.tensor(0.2).logit())
    usable = torch.ones(1, 3, dtype=torch.bool)
    _, other, masked = decoder.attention(torch.randn(1, 2, 8, 16), torch.randn(1, 3, 16), usable)
    assert torch.allclose(masked, other * (other >= 0.2))
    assert not torch.allclose(masked, other)


@pytest.mark.parametrize("code", ["af(1, bf=2)", "x = [1, 2 + af]\nif x: pass", "return x"])
def test_a_reversed_sequence_is_a_tree_only_if_it_is_whole_and_legal(code):
    grammar = python_grammar()
    tree, masks = from_ast(ast.parse(code), grammar), Masks(grammar)
    state = Backwards(grammar.root, any_field(grammar))
    for _, action in reversed_derivation(tree, grammar):
        state = state.apply(action)
    assert state.tree(grammar.root, masks, FUNCTION_BODY) == tree
    assert (state.tree(grammar.root, masks, MODULE_BODY) is None) == code.startswith("return")
    for broken in (state.actions[1:], state.actions[:-1], state.actions[::-1], ()):
        assert Reversed(broken).tree(grammar.root, masks, FUNCTION_BODY) is None


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_random_weights_write_code_that_compiles():
    generator, rng = tiny_generator(layers=1, max_steps=24), random.Random(0)
    featurizer, network = generator.featurizer, generator.network
    heads = ["", "def f():\n ", "async def f():\n ", "class C:\n ", "for i in x:\n "]
    comment = "sort `self.rows` if not None by 'a\"{b}' and `[1, 2]` for 07 or 3"
    requests = [read(f"{head}# {comment}\n", head.count("\n")) for head in heads]
    source = featurizer.encode_source(build_source(comment, Scope()))
    memory = network.encode(batch_sources([source], CPU))
    trees, used = {}, set()
    while len(trees) < 10_000:
        for parameter in (network.actions.weight, network.fields.weight, network.action_bias):
            parameter.normal_(std=0.7)
        request = rng.choice(requests)
        for found in generator.search().run(memory, source, request.place.allow, beam=12):
            trees[found.tree] = request
    compiled = passed = 0
    for tree, request in trees.items():
        module = to_ast(tree)
        used |= {type(node).__name__ for node in ast.walk(module)}
        head = request.text.rpartition("#")[0].rstrip(" ")
        try:
            compiled += compiles(head + indented(ast.unparse(module), request.place.indent, "\n"))
            insertion, _ = Gate(request).insertions(print_code(module, request.style), [])
        except (Rejected, ValueError):
            continue
        compile(with_insertions(request.text, [insertion]), "<edited>", "exec")
        passed += 1
    print(f"{len(trees)} trees, {compiled} compile, {passed} pass the gate, {len(used)} node kinds")
    assert compiled >= 0.99 * len(trees)
    assert passed >= 0.98 * len(trees)
    assert {"Match", "Try", "Return", "Await", "Break", "Dict", "Compare", "JoinedStr"} <= used
