"""Save and load an embedding model. docs/training.md has the format."""

import json
import zlib
from pathlib import Path
from typing import NamedTuple

import torch
from tokenizers import Tokenizer

from contextor.inference.encoders import empty_encoder
from contextor.sce.config import EmbeddingConfig
from contextor.sce.embedder import Embedder, Vectors
from contextor.sce.features import Featurizer
from contextor.sce.network import EmbeddingNetwork
from contextor.storage import MANIFEST, Kind, read_folder, weights_in, write_folder

SHIPPED = Path(__file__).parent.parent / "weights" / "sce"
DESCRIPTION = "sce.json"
_KIND = Kind("an embedding model", DESCRIPTION, 1)
_RECIPES = "recipe_vectors"


class Checkpoint(NamedTuple):
    embedder: Embedder
    # By `recipe_key`. They are stored because embedding every recipe would delay each start.
    recipe_vectors: dict[int, Vectors]
    fingerprint: str = ""  # Differs between models, whose vectors don't compare.


def recipe_key(code: str) -> int:
    return zlib.crc32(code.encode())


def save_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    network, recipes = checkpoint.embedder.network, checkpoint.recipe_vectors
    description = {
        "model": network.config.model_dump(),
        "encoder": network.encoder.config.to_dict() | {"_name_or_path": ""},
        "recipes": list(recipes),
    }
    files = {
        DESCRIPTION: json.dumps(description).encode(),
        "tokenizer.json": checkpoint.embedder.featurizer.tokenizer.to_str().encode(),
    }
    vectors = torch.tensor([row.tolist() for row in recipes.values()]).view(-1, network.width)
    write_folder(folder, _KIND, files, network.state_dict() | {_RECIPES: vectors})


def load_checkpoint(folder: Path = SHIPPED, is_for_serving: bool = False) -> Checkpoint:
    """On the CPU. Needs no network."""
    with read_folder(folder, _KIND) as files:
        description, weights = json.loads(files[DESCRIPTION]), weights_in(files)
        config = EmbeddingConfig(**description["model"])
        encoder = empty_encoder(description["encoder"], is_for_serving)
        network = EmbeddingNetwork(config, encoder)
        recipes = dict(zip(description["recipes"], weights.pop(_RECIPES).numpy(), strict=True))
        network.load_state_dict(weights, assign=True)
        featurizer = Featurizer(Tokenizer.from_buffer(files["tokenizer.json"]), config)
    fingerprint = f"{zlib.crc32((folder / MANIFEST).read_bytes()):08x}"
    return Checkpoint(Embedder(network.eval(), featurizer), recipes, fingerprint)
