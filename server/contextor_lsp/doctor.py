"""`contextor doctor`: versions, the device, the weights and one timed suggestion."""

import argparse
import platform
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from contextor.context.request import read
from contextor.errors import ContextorError

_PACKAGES = ("contextor-lsp", "torch", "onnxruntime", "transformers", "pygls", "tree-sitter")
_EXAMPLE = "parcels = [3, 1]\n# number of parcels\n"


def print_report(options: argparse.Namespace) -> None:
    """Raises ContextorError if Contextor can't answer. A GPU that isn't used is only reported."""
    print(f"Python {platform.python_version()} on {platform.platform()}: {sys.executable}")
    print(", ".join(f"{name} {version(name)}" for name in _PACKAGES), flush=True)
    start = time.perf_counter()
    from contextor.engine import load_engine
    from contextor.sce.checkpoint import SHIPPED as SHIPPED_SCE
    from contextor.seq2tree.checkpoint import SHIPPED

    engine = load_engine(options.model, options.embedding_model, options.device, _problem)
    engine.context.use(options.context_model)
    if not engine.context.is_ready():
        raise ContextorError("the context model doesn't work")
    loaded = time.perf_counter()
    for name, folder in (
        ("Generator", options.model or SHIPPED),
        ("SCE", options.embedding_model or SHIPPED_SCE),
        ("Context model", engine.context.folder),
    ):
        size = sum(file.stat().st_size for file in Path(folder).expanduser().iterdir())
        print(f"{name}: {folder} ({size / (1 << 20):.0f} MiB, checksums match)")
    request = read(_EXAMPLE, 1)
    found = engine.pipeline.suggest(request, 1) if request else []
    milliseconds = 1000 * (time.perf_counter() - loaded)
    print(f"Device: {engine.device}")
    if options.device in ("auto", "cuda") and (advice := _unused_gpu()):
        _problem(advice)
    if not found:
        raise ContextorError("the models loaded, but gave no suggestion")
    print(f"Loaded in {loaded - start:.1f} s. Suggested in {milliseconds:.0f} ms: {found[0].code}")
    name = options.language_model
    start = time.perf_counter()
    engine.language_model.use(name)
    if engine.language_model.loaded():
        print(f"Language model: {name}, loaded in {time.perf_counter() - start:.1f} s")
    elif name:
        raise ContextorError("the embedded model works, but the language model doesn't")
    else:
        print("Language model: none; `contextor download` turns one on")


def _problem(message: str) -> None:
    print(f"Problem: {message}")


def _unused_gpu() -> str:
    import torch

    if torch.cuda.is_available() or not (gpu := _nvidia_gpu()):
        return ""
    if not torch.version.cuda:
        return (
            f"there is a GPU ({gpu}), but this torch is built without CUDA. Install a CUDA build: "
            "https://pytorch.org/get-started/locally/"
        )
    return (
        f"there is a GPU ({gpu}), but torch's CUDA {torch.version.cuda} can't use it. Update the "
        "driver, install a torch for an older CUDA, or check CUDA_VISIBLE_DEVICES."
    )


def _nvidia_gpu() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        # Windows would also look in the current folder, which may be anybody's project.
        if (program := shutil.which("nvidia-smi")) and Path(program).is_absolute():
            query = [program, "--query-gpu=name", "--format=csv,noheader"]
            return subprocess.check_output(query, text=True, timeout=10).strip().partition("\n")[0]
    return ""
