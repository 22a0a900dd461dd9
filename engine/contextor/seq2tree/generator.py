"""From a comment and its scope to scored syntax trees."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import torch

from contextor.context.symbols import Scope
from contextor.grammar.asdl import Tree
from contextor.grammar.from_ast import from_ast
from contextor.grammar.masks import Masks
from contextor.grammar.permissions import Allow, Version
from contextor.grammar.to_ast import to_ast
from contextor.grammar.transitions import Direction, derivation
from contextor.seq2tree.features import EncodedSource, Featurizer, batch_sources
from contextor.seq2tree.network import Memory, Network
from contextor.seq2tree.rescoring import rescore
from contextor.seq2tree.search import BeamSearch
from contextor.seq2tree.source import Source, build_source
from contextor.seq2tree.spelling import SourceSpelling
from contextor.seq2tree.step import Steps

_MARGIN = 6.5
_LENGTH_POWER = 0.5  # Without it, leaving out half of a request is too cheap.


class _Encoded(NamedTuple):
    plain: Source
    source: EncodedSource
    memory: Memory


class Generated(NamedTuple):
    module: ast.Module
    score: float
    left_to_right: float  # Log-probabilities, each without the other direction's help.
    right_to_left: float
    length: int  # In actions.
    best_of: tuple[Direction, ...] = ()  # Those whose own search ranked it first.


class Generator:
    def __init__(
        self, network: Network, featurizer: Featurizer, has_fixed_shapes: bool = False
    ) -> None:
        self.network = network
        self._steps = Steps(network, has_fixed_shapes)
        self.featurizer = featurizer
        self._searches: dict[Version | None, BeamSearch] = {}
        self._last: tuple[str, Scope, _Encoded] | None = None

    @torch.inference_mode()
    def generate(
        self,
        comment: str,
        scope: Scope,
        place: Allow,
        version: Version | None = None,
        beam: int | None = None,
    ) -> list[Generated]:
        """Both directions' finished trees, best first. A `beam` replaces the model's own."""
        _, source, memory = encoded = self._encode(comment, scope)
        self._last = comment, scope, encoded
        beam = beam or self.network.config.beam
        finished = self.search(version).run(memory, source, place, beam, _MARGIN)
        worst_first = sorted(finished, key=lambda found: found.score / found.length**_LENGTH_POWER)
        best = {found.direction: found.tree for found in worst_first}
        trees = list(dict.fromkeys(found.tree for found in finished))
        results = []
        for tree, (length, scores) in zip(trees, self._rescore(trees, source, memory), strict=True):
            with suppress(ValueError):
                best_of = tuple(side for side in Direction if best.get(side) == tree)
                results.append(_generated(to_ast(tree), length, scores)._replace(best_of=best_of))
        return sorted(results, key=lambda result: -result.score)

    @torch.inference_mode()
    def score(
        self, comment: str, scope: Scope, modules: Sequence[ast.Module]
    ) -> list[Generated | None]:
        """Of code from elsewhere. None for what is too long or outside the grammar."""
        last = self._last  # A request's other candidates are scored right after its search.
        is_same = last and last[0] == comment and last[1] is scope
        plain, source, memory = last[2] if last and is_same else self._encode(comment, scope)
        trees = self.trees_of(modules, plain)
        scores = dict(zip(trees, self._rescore(list(trees.values()), source, memory), strict=True))
        return [_generated(m, *scores[m]) if m in scores else None for m in modules]

    def trees_of(self, modules: Sequence[ast.Module], source: Source) -> dict[ast.Module, Tree]:
        """Without those that are too long or outside the grammar."""
        vocabulary = self.featurizer.vocabulary
        spelling = SourceSpelling(source, vocabulary.ids)
        trees = {}
        for module in modules:
            with suppress(ValueError):
                tree = from_ast(module, vocabulary.grammar, spelling)
                steps = sum(1 for _ in derivation(tree, Direction.LEFT_TO_RIGHT))
                if steps <= self.network.config.max_steps:
                    trees[module] = tree
        return trees

    def search(self, version: Version | None = None) -> BeamSearch:
        if version not in self._searches:
            vocabulary = self.featurizer.vocabulary
            masks = Masks(vocabulary.grammar, version)
            self._searches[version] = BeamSearch(self._steps, vocabulary, masks)
        return self._searches[version]

    def _encode(self, comment: str, scope: Scope) -> _Encoded:
        source = self.featurizer.encode_source(plain := build_source(comment, scope))
        memory = self.network.encode(batch_sources([source], self.network.device))
        return _Encoded(plain, source, memory)

    def _rescore(
        self, trees: list[Tree], source: EncodedSource, memory: Memory
    ) -> list[tuple[int, list[float]]]:
        """Search scores depend on who led the other side, so they don't compare across trees."""
        config = self.network.config
        encoded = [self.featurizer.encode_tree(tree, source, config) for tree in trees]
        scores = rescore(self.network, memory, encoded)
        return [(len(tree.actions[0]), both) for tree, both in zip(encoded, scores, strict=True)]


def _generated(module: ast.Module, length: int, scores: list[float]) -> Generated:
    left_to_right, right_to_left = scores[0], scores[-1]  # One direction speaks for both.
    score = (left_to_right + right_to_left) / 2 / length**_LENGTH_POWER
    return Generated(module, score, left_to_right, right_to_left, length)
