"""Give freed memory back. glibc keeps it otherwise, and loading a model frees 150 MiB."""

import ctypes
import platform


def release_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
