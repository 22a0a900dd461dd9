"""`contextor download`: fetch a language model, and turn it on."""

import argparse
import json
import time
from collections.abc import Callable

from tqdm import tqdm

from contextor.errors import ContextorError
from contextor.language_model.files import RECOMMENDED, download, remember, remote_files

_REPORT_SECONDS = 0.2


def run_download(options: argparse.Namespace, tell: Callable[[str], None]) -> None:
    if options.off:
        if options.name or options.dry_run:
            raise ContextorError("--off takes no model and no --dry-run")
        remember("")
        tell("the language model is off, unless the `languageModel` setting names one")
        return
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    name = options.name or _recommended()
    files = remote_files(name)
    total, done = sum(f.size for f in files), sum(f.size for f in files if f.is_cached)
    if options.json:
        report = _json_reporter(name, total)
        report(done)
        if not options.dry_run:
            download(name, files, report)
    else:
        tell(f"{name} is {_size(total)}, of which {_size(total - done)} is still to download")
        if not options.dry_run:
            with tqdm(total=total, initial=done, unit="B", unit_scale=True) as bar:
                download(name, files, lambda count: bar.update(count - bar.n))
    if not (options.dry_run or options.fetch_only):
        remember(name)
        tell(f"{name} is on from the server's next start; `contextor download --off` turns it off")


def _recommended() -> str:
    import torch

    return RECOMMENDED["gpu" if torch.cuda.is_available() else "cpu"]


def _size(count: int) -> str:
    return tqdm.format_sizeof(count, "B")


def _json_reporter(name: str, total: int) -> Callable[[int], None]:
    due = 0.0

    def report(done: int) -> None:
        nonlocal due
        if done == total or time.monotonic() > due:
            due = time.monotonic() + _REPORT_SECONDS
            print(json.dumps({"model": name, "bytes": total, "done": done}), flush=True)

    return report
