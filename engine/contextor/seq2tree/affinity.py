"""How near in meaning a variable's name is to a comment: `radius` to "area of the circle"."""

import ast

import torch
from torch import Tensor

from contextor.checks.names import free_names
from contextor.context.linking import FILLERS
from contextor.context.mentions import Mentions
from contextor.context.words import name_words
from contextor.seq2tree.generator import Generator


class Affinities:
    """By the encoder's word embeddings, which training leaves as they were."""

    def __init__(self, generator: Generator, mentions: Mentions) -> None:
        self._generator = generator
        meant = {mention.symbol.name for mention in mentions.of_symbols.values()}
        self._unmentioned = {symbol.name for symbol in mentions.symbols} - meant
        words = (w.text.lower() for w in mentions.words if w.kind == "word" and w.text.isalpha())
        self._comment = self._vectors([word for word in words if word not in FILLERS])

    def of_unmentioned_names(self, module: ast.Module) -> float:
        """The sum of each name's best cosine with a word of the comment."""
        names = sorted({name.id for name in free_names(module)} & self._unmentioned)
        cosines = (self._vectors(name_words(name)) @ self._comment.T for name in names)
        return sum(float(pairs.max()) for pairs in cosines if pairs.numel())

    @torch.inference_mode()
    def _vectors(self, words: list[str]) -> Tensor:  # [words, width], of length one
        table = self._generator.network.encoder.get_input_embeddings().get_parameter("weight")
        pieces = filter(None, map(self._generator.featurizer.word_pieces, words))
        means = [table[ids].mean(0) for ids in pieces]
        return torch.nn.functional.normalize(torch.stack(means) if means else table[:0], dim=1)
