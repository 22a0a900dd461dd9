"""Give freed memory back. glibc keeps it otherwise: 150 MiB after loading, or a few requests."""

import ctypes
import platform


def release_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
