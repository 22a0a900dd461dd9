"""Load a causal language model from a folder: safetensors only, and none of its own code."""

from pathlib import Path
from typing import Any

import psutil
import torch
from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    AutoConfig,
    AutoTokenizer,
    PreTrainedModel,
)
from transformers.utils.logging import disable_progress_bar

from contextor.devices import TORCH_DEFAULTS
from contextor.errors import ContextorError
from contextor.inference.int8 import RotatedInt8Linear, has_int8, replace_linears
from contextor.inference.joining import join_linears
from contextor.language_model.network import Network
from contextor.language_model.tokens import Tokens
from contextor.models.causal.reader import Reader

# Memory at the peak of loading, over the size of the files, which are usually in half precision.
_ROOM_FOR_INT8, _ROOM_FOR_FLOAT32 = 1.25, 3


def load_model(folder: Path, device: torch.device) -> tuple[Reader, Tokens]:
    size = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
    if not size:
        raise FileNotFoundError(f"there are no safetensors weights in {folder}")
    if device.type == "cpu":
        _check_room(size * (_ROOM_FOR_INT8 if has_int8(device) else _ROOM_FOR_FLOAT32))
    disable_progress_bar()
    tokenizer = AutoTokenizer.from_pretrained(
        folder, local_files_only=True, trust_remote_code=False
    )
    model = placed(_pretrained(folder, device), device)
    with TORCH_DEFAULTS:  # Nor may other work reach a GPU while a graph is captured.
        network = Network(model, has_fixed_shapes=device.type == "cuda")
    return Reader(network), Tokens(tokenizer, model.config.get_text_config().vocab_size)


def placed(model: PreTrainedModel, device: torch.device) -> PreTrainedModel:
    model.eval().requires_grad_(False)
    if has_int8(device):
        join_linears(model, RotatedInt8Linear)
        replace_linears(model, RotatedInt8Linear)
    # On a GPU the types stay as they were loaded: rotary frequencies need all of float32.
    torch.nn.Module.to(model, device, torch.float32 if device.type == "cpu" else None)
    return model


def number_type(device: torch.device) -> torch.dtype:
    if device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.float16
    return torch.float32 if device.type == "cpu" else torch.bfloat16


def _check_room(needed: float) -> None:
    """Linux doesn't refuse an allocation. It ends the process later, embedded model and all."""
    if needed > (free := psutil.virtual_memory().available):
        raise ContextorError(
            f"it needs {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} are free"
        )


def _pretrained(folder: Path, device: torch.device) -> PreTrainedModel:
    config = AutoConfig.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
    if type(config) not in MODEL_FOR_CAUSAL_LM_MAPPING:
        raise ContextorError("it is not a causal language model")
    # This, and the kind of attention, could make transformers fetch code from the hub.
    if getattr(config, "quantization_config", None):
        raise ContextorError("its weights are quantized: name the original model")
    if not getattr(config, "transformers_weights", ".safetensors").endswith(".safetensors"):
        raise ContextorError("its configuration names weights that are not safetensors")
    kind: Any = MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]
    with TORCH_DEFAULTS:
        model, report = kind.from_pretrained(
            folder,
            local_files_only=True,
            trust_remote_code=False,
            use_safetensors=True,
            attn_implementation="sdpa" if kind._supports_sdpa else "eager",
            dtype="auto" if has_int8(device) else number_type(device),
            output_loading_info=True,
        )
    if report["missing_keys"]:  # They would be left random.
        raise ContextorError(f"its weights lack {min(report['missing_keys'])}")
    return model  # type: ignore[no-any-return]
