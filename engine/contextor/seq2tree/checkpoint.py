"""Save and load a generator as JSON and int8 safetensors. docs/training.md has the format."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoConfig, AutoModel

from contextor.errors import ContextorError
from contextor.grammar.asdl import Grammar
from contextor.grammar.tokens import Token
from contextor.seq2tree.config import ModelConfig
from contextor.seq2tree.features import Featurizer
from contextor.seq2tree.generator import Generator
from contextor.seq2tree.network import Network
from contextor.seq2tree.vocabulary import Vocabulary

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "weights" / "seq2tree"
_MANIFEST = "checkpoint.json"
_SCALE = ".scale"
_SHARD_BYTES = 14 << 20


def save_checkpoint(generator: Generator, folder: Path) -> None:
    """The folder appears only once it is whole, and then replaces any earlier one."""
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
    for number, shard in enumerate(_shards(network.state_dict())):
        files[f"weights-{number}.safetensors"] = safetensors.torch.save(shard)
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    files[_MANIFEST] = json.dumps({"format": FORMAT_VERSION, "files": digests}, indent=2).encode()
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    for name, data in files.items():
        (partial / name).write_bytes(data)
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)


def load_checkpoint(folder: Path = SHIPPED) -> Generator:
    """On the CPU, ready to generate. Needs no network."""
    files = _verified_files(folder)
    try:
        description = json.loads(files.pop("model.json"))
        grammar = Grammar(files.pop("grammar.asdl").decode())
        vocabulary = Vocabulary(grammar, (Token(*token) for token in description["tokens"]))
        tokenizer = Tokenizer.from_buffer(files.pop("tokenizer.json"))
        featurizer = Featurizer(tokenizer, vocabulary, description["tags"])
        encoder = AutoModel.from_config(AutoConfig.for_model(**description["encoder"]))
        config = ModelConfig(**description["model"])
        network = Network(config, encoder, vocabulary, len(featurizer.tags))
        weights = {name: w for shard in files.values() for name, w in _dequantised(shard)}
        network.load_state_dict(weights, assign=True)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ContextorError(f"the checkpoint in {folder} is damaged: {error}") from error
    return Generator(network.eval(), featurizer)


def _verified_files(folder: Path) -> dict[str, bytes]:
    if not (folder / _MANIFEST).is_file():
        raise ContextorError(f"no checkpoint in {folder}: {_MANIFEST} is missing")
    damaged = f"the checkpoint in {folder} is damaged"
    try:
        manifest: dict[str, Any] = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != FORMAT_VERSION:
            raise ContextorError(
                f"the checkpoint in {folder} has format {manifest['format']}, and this version "
                f"of Contextor reads format {FORMAT_VERSION}: upgrade Contextor"
            )
        files = {name: (folder / name).read_bytes() for name in manifest["files"].keys()}  # noqa: SIM118
    except OSError as error:
        raise ContextorError(f"{damaged}: {error.filename}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ContextorError(f"{damaged}: {_MANIFEST} can't be read") from error
    for name, data in files.items():
        if hashlib.sha256(data).hexdigest() != manifest["files"][name]:
            raise ContextorError(f"{damaged}: {name} doesn't match its checksum")
    return files


def _shards(weights: dict[str, Tensor]) -> Iterator[dict[str, Tensor]]:
    shard: dict[str, Tensor] = {}
    for name, weight in weights.items():
        if shard and sum(t.nbytes for t in shard.values()) + weight.numel() > _SHARD_BYTES:
            yield shard
            shard = {}
        weight = weight.cpu().contiguous()
        if weight.dim() == 2:
            scale = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            shard[name + _SCALE] = scale
            weight = (weight / scale).round().to(torch.int8)
        shard[name] = weight
    yield shard


def _dequantised(data: bytes) -> Iterator[tuple[str, Tensor]]:
    shard = safetensors.torch.load(data)
    for name, weight in shard.items():
        if not name.endswith(_SCALE):
            yield name, weight * shard[name + _SCALE] if weight.dtype == torch.int8 else weight
