"""The embedding model as the server uses it: on its device, and remembering what it has read."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from contextor.context.callables import Excerpt
from contextor.devices import Notify, Placed
from contextor.inference.int8 import RotatedInt8Linear, has_int8, replace_linears
from contextor.sce.checkpoint import load_checkpoint
from contextor.sce.embedder import Embedder, Meaning, Vectors

_REMEMBERED_DEFINITIONS = 2000


class Sce:
    def __init__(
        self, folder: Path, device: torch.device, notify: Notify, words: Tensor | None = None
    ) -> None:
        """`words` are another model's word embeddings, which are shared if they are the same."""
        self._folder, self._shared_words = folder, words
        self._embedder = Placed(self._load, device, notify)
        self._definitions: OrderedDict[Excerpt, Vectors] = OrderedDict()
        self.comment = lru_cache(maxsize=8)(self._comment)
        self._word = lru_cache(maxsize=2048)(self._word_vector)
        self.width = self.codes(["print(1)"]).shape[1]  # The first run is slow.

    def codes(self, texts: Sequence[str]) -> Vectors:  # [texts, width]
        return self._embedder.run(lambda embedder: embedder.codes(texts))

    def definitions(self, excerpts: Sequence[Excerpt]) -> Vectors:  # [excerpts, width]
        known, vectors = self._definitions, np.zeros((len(excerpts), self.width), np.float32)
        if new := [excerpt for excerpt in dict.fromkeys(excerpts) if excerpt not in known]:
            known.update(zip(new, self._embedder.run(lambda e: e.definitions(new)), strict=True))
        for row, excerpt in enumerate(excerpts):
            vectors[row] = known[excerpt]
            known.move_to_end(excerpt)
        while len(known) > _REMEMBERED_DEFINITIONS:
            known.popitem(last=False)
        return vectors

    def affinity(self, words: Iterable[str], others: Iterable[str]) -> float:
        """The best cosine between two of the words, by the encoder's own table of them."""
        theirs = list(map(self._word, others))
        return max(
            (float(self._word(word) @ other) for word in words for other in theirs), default=0
        )

    def _comment(self, text: str) -> Meaning:
        return self._embedder.run(lambda embedder: embedder.comments([text]))[0]

    def _word_vector(self, word: str) -> Vectors:
        def mean(embedder: Embedder) -> Tensor:
            return embedder.network.words.detach()[embedder.featurizer.word_pieces(word)].sum(0)

        return nn.functional.normalize(self._embedder.run(mean), dim=0).cpu().numpy()

    def _load(self, device: torch.device) -> Embedder:
        embedder, self.recipe_vectors, self.fingerprint = load_checkpoint(self._folder, True)
        network, (words, self._shared_words) = (
            embedder.network.to(device),
            (self._shared_words, None),
        )
        if words is not None and words.device == network.device and words.equal(network.words):
            network.words.data = words.data
        if has_int8(device):
            for encoder in filter(None, [network.encoder, network.token_encoder]):
                replace_linears(encoder, RotatedInt8Linear)
        return embedder
