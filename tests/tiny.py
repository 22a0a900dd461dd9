"""A real BERT and a real generator, small enough to build in a test with no download."""

import string

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from contextor.grammar.asdl import python_grammar
from contextor.grammar.tokens import Token
from contextor.seq2tree.config import ModelConfig
from contextor.seq2tree.features import Featurizer
from contextor.seq2tree.generator import Generator
from contextor.seq2tree.network import Network
from contextor.seq2tree.source import TAGS
from contextor.seq2tree.vocabulary import Vocabulary

WORDS = ["length", "of", "sort", "sum", "print", "the", *string.ascii_lowercase]
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
TOKENS = [
    *(Token("name", first + second) for first in "abcdefghij" for second in "fns1234567"),
    *(Token("string", text) for text in ("", "a", "it's", '"', "{", "\n", "\\d")),
    *(Token("code", text) for text in ("0", "1", "2.5")),
]


def tiny_bert():
    config = BertConfig(
        vocab_size=len(PIECES),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=256,
    )
    return BertModel(config), BertTokenizer({piece: n for n, piece in enumerate(PIECES)})


def tiny_generator(seed=0, **shape):
    torch.manual_seed(seed)
    encoder, tokenizer = tiny_bert()
    config = ModelConfig(**{"hidden": 16, "layers": 2, "heads": 2, "feed_forward": 16} | shape)
    vocabulary = Vocabulary(python_grammar(), TOKENS)
    network = Network(config, encoder, vocabulary, len(TAGS)).eval()
    return Generator(network, Featurizer(tokenizer.backend_tokenizer, vocabulary, TAGS))
