"""Choose a vocabulary for a data set, and turn its examples into batches."""

import random
import string
from collections import Counter
from collections.abc import Container, Iterable

from contextor.context.compiling import parse_quietly
from contextor.evaluation.answers import scope_of
from contextor.grammar.asdl import Grammar, Tree
from contextor.grammar.from_ast import from_ast
from contextor.grammar.tokens import Form, Token, form_of
from contextor.grammar.transitions import Direction, derivation
from contextor.recipes.example import Example
from contextor.seq2tree.config import ModelConfig
from contextor.seq2tree.features import EncodedSource, EncodedTree, Featurizer
from contextor.seq2tree.source import Source, build_source
from contextor.seq2tree.spelling import SourceSpelling
from contextor.seq2tree.vocabulary import UNKNOWN
from contextor.training.config import TrainingConfig
from contextor.training.dataset import COMPOSITIONS, LOCAL_CALLS, RECIPES, Dataset

Encoded = tuple[EncodedSource, EncodedTree]
_FEWEST_SIGHTINGS = 8
_MOST_UNKNOWN_TOKENS = 2
_LONGEST_SOURCE = 72


def choose_tokens(dataset: Dataset, config: TrainingConfig, grammar: Grammar) -> list[Token]:
    """The tokens that training will see often enough without being able to copy them."""
    rng, sightings = random.Random(config.seed), Counter[Token]()
    for name, makers in dataset.makers.items():
        share = config.mix[name]
        uses = round(share.per_epoch * config.epochs * share.until)
        if name in (COMPOSITIONS, LOCAL_CALLS):
            makers = makers * min(uses, 1000)
        sample = rng.sample(makers, min(uses, len(makers), 4000 if name != RECIPES else 8000))
        for make in sample:
            # A token of one public row is that row's own, however often the row is repeated.
            weight = _FEWEST_SIGHTINGS if name == RECIPES else min(uses / len(sample), 4)
            if converted := _convert(make(rng), grammar, ()):
                _, offered, tree = converted
                actions = (action for _, action in derivation(tree, Direction.LEFT_TO_RIGHT))
                needed = (a for a in actions if isinstance(a, Token) and a not in offered)
                sightings.update(dict.fromkeys(needed, weight))
    common = [token for token, count in sightings.items() if count >= _FEWEST_SIGHTINGS]
    marks = [Token("string", mark) for mark in string.punctuation + " \n\t"]
    return sorted({token for token in common + marks if form_of(token) is not Form.INVALID})


def encode(
    examples: Iterable[Example], featurizer: Featurizer, model: ModelConfig
) -> list[Encoded]:
    """Leaves out what is too long, or is mostly about things that its comment doesn't give."""
    vocabulary, encoded = featurizer.vocabulary, []
    unknown = {vocabulary.ids[token] for token in UNKNOWN.values()}
    for example in examples:
        if converted := _convert(example, vocabulary.grammar, vocabulary.ids):
            source = featurizer.encode_source(converted[0])
            tree = featurizer.encode_tree(converted[2], source, model)
            steps, pieces = len(tree.actions[0]), len(source.pieces)
            is_short = steps <= model.max_steps and pieces <= _LONGEST_SOURCE
            if is_short and sum(a in unknown for a in tree.actions[0]) <= _MOST_UNKNOWN_TOKENS:
                encoded.append((source, tree))
    return encoded


def into_batches(encoded: list[Encoded], size: int, rng: random.Random) -> list[list[Encoded]]:
    """Examples of like length go together, so that little of a batch is padding."""
    rng.shuffle(encoded)
    encoded.sort(key=lambda pair: len(pair[1].actions[0]))
    batches = []
    for start in range(0, len(encoded), 24 * size):
        band = sorted(encoded[start : start + 24 * size], key=lambda pair: len(pair[0].pieces))
        batches += [band[first : first + size] for first in range(0, len(band), size)]
    rng.shuffle(batches)
    return batches


def _convert(
    example: Example, grammar: Grammar, known: Container[object]
) -> tuple[Source, set[Token], Tree] | None:
    source = build_source(example.comment, scope_of(example))
    spelling = SourceSpelling(source, known)
    try:
        return source, spelling.offered, from_ast(parse_quietly(example.code), grammar, spelling)
    except ValueError:
        return None
