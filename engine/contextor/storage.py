"""A checkpoint's folder: checksummed files, with weights as int8 safetensors.

docs/training.md has the format.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from torch import Tensor

from contextor.errors import ContextorError

MANIFEST = "checkpoint.json"
SCALE = ".scale"
_SHARD_BYTES = 14 << 20


class Kind(NamedTuple):
    name: str
    description: str  # The file by which a folder is known to hold this kind.
    format: int  # The newest, which is written.


def write_folder(
    folder: Path, kind: Kind, files: Mapping[str, bytes], weights: Mapping[str, Tensor]
) -> None:
    """The folder appears only once it is whole, and then replaces any earlier one."""
    files = dict(files)
    for number, shard in enumerate(_shards(weights)):
        files[f"weights-{number}.safetensors"] = safetensors.torch.save(shard)
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    files[MANIFEST] = json.dumps({"format": kind.format, "files": digests}, indent=2).encode()
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    for name, data in files.items():
        (partial / name).write_bytes(data)
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)


@contextmanager
def read_folder(folder: Path, kind: Kind) -> Iterator[dict[str, bytes]]:
    """Misfits count as damage."""
    files = _verified_files(folder, kind)
    try:
        yield files
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ContextorError(f"the checkpoint in {folder} is damaged: {error}") from error


def weights_in(files: Mapping[str, bytes]) -> dict[str, Tensor]:
    weights = {}
    for data in (data for name, data in files.items() if name.startswith("weights-")):
        shard = safetensors.torch.load(data)
        for name, weight in shard.items():
            if weight.dtype == torch.int8:
                weights[name] = weight.float().mul_(shard[name + SCALE])
            elif not name.endswith(SCALE):
                weights[name] = weight
    return weights


def _verified_files(folder: Path, kind: Kind) -> dict[str, bytes]:
    if not (folder / MANIFEST).is_file():
        raise ContextorError(f"no checkpoint in {folder}: {MANIFEST} is missing")
    damaged = f"the checkpoint in {folder} is damaged"
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        if kind.description not in manifest.get("files", [kind.description]):
            raise ContextorError(
                f"the checkpoint in {folder} is not {kind.name}: it has no {kind.description}"
            )
        if manifest["format"] not in range(1, kind.format + 1):
            raise ContextorError(
                f"the checkpoint in {folder} has format {manifest['format']}, and this version "
                f"of Contextor reads up to format {kind.format}: upgrade Contextor"
            )
        files = {name: (folder / name).read_bytes() for name in manifest["files"].keys()}  # noqa: SIM118
    except OSError as error:
        raise ContextorError(f"{damaged}: {error.filename}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ContextorError(f"{damaged}: {MANIFEST} can't be read") from error
    for name, data in files.items():
        if hashlib.sha256(data).hexdigest() != manifest["files"][name]:
            raise ContextorError(f"{damaged}: {name} doesn't match its checksum")
    return files


def _shards(weights: Mapping[str, Tensor]) -> Iterator[dict[str, Tensor]]:
    shard: dict[str, Tensor] = {}
    for name, weight in weights.items():
        if shard and sum(t.nbytes for t in shard.values()) + weight.numel() > _SHARD_BYTES:
            yield shard
            shard = {}
        weight = weight.cpu().contiguous()
        if weight.dim() == 2:
            scale = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            shard[name + SCALE] = scale
            weight = (weight / scale).round().to(torch.int8)
        shard[name] = weight
    yield shard
