"""Save and load a generator. docs/training.md has the format."""

import json
from pathlib import Path

from tokenizers import Tokenizer

from contextor.grammar.asdl import Grammar
from contextor.grammar.tokens import Token
from contextor.inference.encoders import empty_encoder
from contextor.seq2tree.config import ModelConfig
from contextor.seq2tree.features import Featurizer
from contextor.seq2tree.generator import Generator
from contextor.seq2tree.network import Network
from contextor.seq2tree.vocabulary import Vocabulary
from contextor.storage import Kind, read_folder, weights_in, write_folder

SHIPPED = Path(__file__).parent.parent / "weights" / "seq2tree"
# Format 1 lacks some of the model's settings, and takes their defaults.
_KIND = Kind("a generator", "model.json", 2)


def save_checkpoint(generator: Generator, folder: Path) -> None:
    network, featurizer = generator.network, generator.featurizer
    encoder = network.encoder.config.to_dict() | {"_name_or_path": ""}
    description = {
        "model": network.config.model_dump(),
        "encoder": encoder,
        "tags": featurizer.tags,
        "tokens": featurizer.vocabulary.tokens,
    }
    files = {
        "model.json": json.dumps(description).encode(),
        "grammar.asdl": featurizer.vocabulary.grammar.text.encode(),
        "tokenizer.json": featurizer.tokenizer.to_str().encode(),
    }
    write_folder(folder, _KIND, files, network.state_dict())


def load_checkpoint(folder: Path = SHIPPED, is_for_serving: bool = False) -> Generator:
    """On the CPU, ready to generate. Needs no network."""
    with read_folder(folder, _KIND) as files:
        description = json.loads(files["model.json"])
        grammar = Grammar(files["grammar.asdl"].decode())
        vocabulary = Vocabulary(grammar, (Token(*token) for token in description["tokens"]))
        tokenizer = Tokenizer.from_buffer(files["tokenizer.json"])
        featurizer = Featurizer(tokenizer, vocabulary, description["tags"])
        encoder = empty_encoder(description["encoder"], is_for_serving)
        config = ModelConfig(**description["model"])
        network = Network(config, encoder, vocabulary, len(featurizer.tags))
        network.load_state_dict(weights_in(files), assign=True)
    return Generator(network.eval(), featurizer)
