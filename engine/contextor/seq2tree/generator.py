"""From a comment and its scope to scored syntax trees."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import torch

from contextor.context.symbols import Scope
from contextor.grammar.asdl import Tree
from contextor.grammar.from_ast import from_ast
from contextor.grammar.masks import Masks
from contextor.grammar.permissions import Allow, Version
from contextor.grammar.to_ast import to_ast
from contextor.grammar.transitions import Direction, derivation
from contextor.seq2tree.features import EncodedSource, Featurizer, batch_sources, batch_trees
from contextor.seq2tree.network import Memory, Network, log_likelihoods
from contextor.seq2tree.search import BeamSearch
from contextor.seq2tree.source import build_source
from contextor.seq2tree.spelling import SourceSpelling


@dataclass(frozen=True)
class SearchSettings:
    beam: int = 6  # In each direction.
    margin: float = 9.0
    length_power: float = 0.5  # Without it, leaving out half of a request is too cheap.


class Generated(NamedTuple):
    module: ast.Module
    score: float
    left_to_right: float  # Log-probabilities, each without the other direction's help.
    right_to_left: float
    length: int  # In actions.


class Generator:
    def __init__(self, network: Network, featurizer: Featurizer) -> None:
        self.network = network
        self.featurizer = featurizer
        self._searches: dict[Version | None, BeamSearch] = {}

    @torch.inference_mode()
    def generate(
        self,
        comment: str,
        scope: Scope,
        place: Allow,
        version: Version | None = None,
        settings: SearchSettings = SearchSettings(),
    ) -> list[Generated]:
        """Both directions' finished trees, best first."""
        source = self.featurizer.encode_source(build_source(comment, scope))
        memory = self.network.encode(batch_sources([source], self.network.device))
        finished = self.search(version).run(memory, source, place, settings.beam, settings.margin)
        trees = list(dict.fromkeys(found.tree for found in finished))
        results = []
        for tree, (length, scores) in zip(trees, self._rescore(trees, source, memory), strict=True):
            with suppress(ValueError):
                results.append(_generated(to_ast(tree), length, scores, settings))
        return sorted(results, key=lambda result: -result.score)

    @torch.inference_mode()
    def score(
        self, comment: str, scope: Scope, modules: Sequence[ast.Module]
    ) -> list[Generated | None]:
        """Of code from elsewhere. None for what is too long or outside the grammar."""
        plain, vocabulary = build_source(comment, scope), self.featurizer.vocabulary
        source, spelling = (
            self.featurizer.encode_source(plain),
            SourceSpelling(plain, vocabulary.ids),
        )
        trees = {}
        for module in modules:
            with suppress(ValueError):
                tree = from_ast(module, vocabulary.grammar, spelling)
                steps = sum(1 for _ in derivation(tree, Direction.LEFT_TO_RIGHT))
                if steps <= self.network.config.max_steps:
                    trees[module] = tree
        memory = self.network.encode(batch_sources([source], self.network.device))
        scores = dict(zip(trees, self._rescore(list(trees.values()), source, memory), strict=True))
        return [
            _generated(m, *scores[m], SearchSettings()) if m in scores else None for m in modules
        ]

    def search(self, version: Version | None = None) -> BeamSearch:
        if version not in self._searches:
            vocabulary = self.featurizer.vocabulary
            masks = Masks(vocabulary.grammar, version)
            self._searches[version] = BeamSearch(self.network, vocabulary, masks)
        return self._searches[version]

    def _rescore(
        self, trees: list[Tree], source: EncodedSource, memory: Memory
    ) -> list[tuple[int, list[float]]]:
        """Search scores depend on who led the other side, so they don't compare across trees."""
        if not trees:
            return []
        device, count = self.network.device, len(trees)
        encoded = [self.featurizer.encode_tree(tree, source) for tree in trees]
        batch = batch_trees(encoded, device)
        memory = Memory(
            memory.states.expand(count, -1, -1), batch_sources([source] * count, device)
        )
        choices = self.network.forced(memory, batch, batch.actions, sharing=False)
        scores = log_likelihoods(choices, batch, memory.source).sum(-1).tolist()
        return [(len(tree.actions[0]), both) for tree, both in zip(encoded, scores, strict=True)]


def _generated(
    module: ast.Module, length: int, scores: list[float], settings: SearchSettings
) -> Generated:
    left_to_right, right_to_left = scores
    score = (left_to_right + right_to_left) / 2 / length**settings.length_power
    return Generated(module, score, left_to_right, right_to_left, length)
