"""Follow the generator through one tree: its actions, their probabilities and its attention."""

import ast
from collections import ChainMap
from typing import NamedTuple

import torch

from contextor.grammar.tokens import Token
from contextor.grammar.transitions import Action
from contextor.seq2tree.decoder import Attention
from contextor.seq2tree.features import batch_sources, batch_trees
from contextor.seq2tree.generator import Generator
from contextor.seq2tree.network import log_likelihoods
from contextor.seq2tree.source import Source


class TracedStep(NamedTuple):
    field: str
    action: str
    probability: float | None  # None for a token that it can neither generate nor copy.


class Trace(NamedTuple):
    """While both directions write the same tree, and see each other."""

    pieces: list[str]  # What the encoder reads.
    directions: dict[str, list[TracedStep]]  # By their titles.
    attention: Attention  # On the CPU.


@torch.inference_mode()
def trace(generator: Generator, source: Source, module: ast.Module) -> Trace | None:
    """None for code that is too long or outside the grammar."""
    network, featurizer = generator.network, generator.featurizer
    if not (tree := generator.trees_of([module], source).get(module)):
        return None
    encoded = featurizer.encode_source(source)
    memory = network.encode(batch_sources([encoded], network.device))
    batch = batch_trees([featurizer.encode_tree(tree, encoded, network.config)], network.device)
    choices = network.forced(memory, batch, batch.actions, sharing=True)
    probabilities = log_likelihoods(choices, batch, memory.source)[0].exp().tolist()
    known = ChainMap(featurizer.vocabulary.ids, encoded.extra_ids)
    sides = [
        [
            TracedStep(field.name, _label(action), chance if action in known else None)
            for (field, action), chance in zip(steps, chances, strict=True)
        ]
        for steps, chances in zip(
            featurizer.derivations(tree, network.config), probabilities, strict=True
        )
    ]
    titles = "Left to right", "Reversed" if network.config.order == "reversed" else "Right to left"
    return Trace(
        [featurizer.tokenizer.id_to_token(piece.id) or "" for piece in encoded.pieces],
        dict(zip(titles, sides, strict=False)),
        Attention(*(part.cpu() for part in network.attention(memory, batch) if part is not None)),
    )


def _label(action: Action) -> str:
    if isinstance(action, Token):
        return repr(action.text) if action.kind == "string" else action.text
    return f"<{action}>"
