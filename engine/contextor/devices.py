"""Choose where the model runs."""

from collections.abc import Callable

import torch

from contextor.errors import ContextorError

DEVICES = ("auto", "cpu", "cuda", "mps")
CPU = torch.device("cpu")
Notify = Callable[[str], None]


def choose_device(name: str, notify: Notify) -> torch.device:
    """`auto` is CUDA if there is one. MPS is used only on request."""
    if name not in DEVICES:
        raise ContextorError(f"unknown device {name!r}: use one of {', '.join(DEVICES)}")
    if name == "cpu":
        return CPU
    if torch.backends.mps.is_available() if name == "mps" else torch.cuda.is_available():
        return torch.device("mps" if name == "mps" else "cuda")
    if name != "auto":
        notify(f"no {name} device is available to torch, so Contextor is using the CPU")
    return CPU


def fallback_message(device: torch.device, error: Exception) -> str:
    cause = str(error).strip().partition("\n")[0][:200]
    return f"the {device.type} device failed, so Contextor is using the CPU: {cause}"
