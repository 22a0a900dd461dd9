"""Hard negatives: what the shipped generator gets wrong on examples that it has not seen."""

import ast
import random
from collections.abc import Iterator, Sequence

import torch
from tqdm import tqdm

from contextor.checks.equivalence import essence_of
from contextor.context.compiling import parse_quietly
from contextor.evaluation.answers import scope_of
from contextor.grammar.permissions import FUNCTION_BODY
from contextor.recipes.example import Example
from contextor.seq2tree.checkpoint import load_checkpoint
from contextor.training.dataset import COMPOSITIONS, LOCAL_CALLS, Dataset
from contextor.training.sce.pairs import Pair

_KEPT = 3


def unseen_examples(dataset: Dataset, count: int) -> list[Example]:
    """Those set aside from its training, then made-up ones from a seed that no run uses."""
    rng, examples = random.Random("unseen"), [e for dev in dataset.dev.values() for e in dev]
    makers = [make for name in (COMPOSITIONS, LOCAL_CALLS) for make in dataset.makers.get(name, ())]
    while makers and len(examples) < count:
        examples.append(makers[len(examples) % 3 % len(makers)](rng))
    return examples[:count]


def with_errors(examples: Sequence[Example], device: torch.device) -> Iterator[Pair]:
    generator = load_checkpoint()
    generator.network.to(device)
    for example in tqdm(examples, desc="the generator's errors", mininterval=2):
        right = essence_of(parse_quietly(example.code))
        results = generator.generate(example.comment, scope_of(example), FUNCTION_BODY)
        wrong = [ast.unparse(r.module) for r in results if essence_of(r.module) != right]
        yield Pair(example.comment, example.code, tuple(wrong[:_KEPT]))
