"""The generator that a run starts from: a pretrained encoder, SCE, or an earlier checkpoint."""

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import normalize
from transformers import PreTrainedModel

from contextor.context.words import name_words
from contextor.evaluation.pretrained import pretrained_encoder
from contextor.grammar.asdl import python_grammar
from contextor.grammar.tokens import Token
from contextor.sce.embedder import Embedder
from contextor.seq2tree.config import ModelConfig
from contextor.seq2tree.features import Featurizer
from contextor.seq2tree.generator import Generator
from contextor.seq2tree.network import Network
from contextor.seq2tree.source import TAGS
from contextor.seq2tree.vocabulary import Vocabulary


def from_encoder(config: ModelConfig, tokens: list[Token]) -> Generator:
    generator = _new(config, *pretrained_encoder(config.encoder), tokens)
    _start_names_from_their_words(generator)
    return generator


@torch.no_grad()
def from_embeddings(config: ModelConfig, sce: Embedder, tokens: list[Token]) -> Generator:
    """The SCE paper's transfer: its comment encoder, and its view of each name as code."""
    config = config.model_copy(update={"encoder": sce.network.config.encoder})
    generator = _new(config, sce.network.encoder, sce.featurizer.tokenizer, tokens)
    names = [token for token in generator.featurizer.vocabulary.tokens if token.kind == "name"]
    vectors = torch.from_numpy(sce.codes([name.text for name in names]))
    # As long as word embeddings are, which is the size that the other start gives them.
    size = sce.network.words.norm(dim=1).mean()
    for name, meaning in zip(names, normalize(vectors - vectors.mean(0)) * size, strict=True):
        _start_near(generator, name, meaning)
    return generator


def from_checkpoint(earlier: Generator, tokens: list[Token]) -> Generator:
    """The same model, with room for any tokens and tags that are new."""
    old = earlier.featurizer
    vocabulary = Vocabulary(old.vocabulary.grammar, [*old.vocabulary.tokens, *tokens])
    tags = tuple(dict.fromkeys(old.tags + TAGS))
    network = Network(earlier.network.config, earlier.network.encoder, vocabulary, len(tags))
    generator = Generator(network, Featurizer(old.tokenizer, vocabulary, tags))
    _start_names_from_their_words(generator)
    weights = network.state_dict()
    for name, weight in earlier.network.state_dict().items():
        weights[name][: len(weight)] = weight
    return generator


def _new(
    config: ModelConfig, encoder: PreTrainedModel, tokenizer: Tokenizer, tokens: list[Token]
) -> Generator:
    vocabulary = Vocabulary(python_grammar(), tokens)
    network = Network(config, encoder, vocabulary, len(TAGS))
    return Generator(network, Featurizer(tokenizer, vocabulary, TAGS))


@torch.no_grad()
def _start_names_from_their_words(generator: Generator) -> None:
    """So that a rare name such as `shuffle` begins near what the encoder makes of that word."""
    featurizer, words = generator.featurizer, generator.network.encoder.get_input_embeddings()
    for token in featurizer.vocabulary.tokens:
        pieces = featurizer.word_pieces(" ".join(name_words(token.text)))
        if token.kind == "name" and pieces:
            _start_near(generator, token, words(torch.tensor(pieces)).mean(0))


def _start_near(generator: Generator, token: Token, meaning: Tensor) -> None:
    network = generator.network
    row = network.actions.weight[generator.featurizer.vocabulary.ids[token]]
    row.mul_(0.5).add_(network.get_parameter("bridge.0.weight") @ meaning)
