"""Open torch's library without the interpreter's lock.

`import torch` holds that lock for the 0.4 s that this takes, and no request is answered meanwhile.
"""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path


def preload_torch() -> None:
    """Only its CPU build for Linux: a CUDA build has to choose some libraries first."""
    spec = find_spec("torch")
    if sys.platform != "linux" or not spec or not spec.origin:
        return
    folder = Path(spec.origin).with_name("lib")
    if not (folder / "libtorch_cuda.so").exists() and not (folder / "libtorch_hip.so").exists():
        dlopen = ctypes.CDLL(None).dlopen  # A foreign call, during which other threads run.
        dlopen(bytes(folder / "libtorch_global_deps.so"), os.RTLD_NOW | os.RTLD_GLOBAL)
        dlopen(bytes(folder / "libtorch_cpu.so"), os.RTLD_NOW)
