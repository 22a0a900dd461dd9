"""Find, download and remember a language model's files. Only a download uses the network."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_config_path

from contextor.errors import ContextorError

RECOMMENDED = {"gpu": "Qwen/Qwen2.5-Coder-1.5B", "cpu": "Qwen/Qwen2.5-Coder-0.5B"}
DEFAULT_SECONDS = 30.0  # For one request.
# No code and no pickles.
_WANTED = (
    *("config.json", "generation_config.json", "special_tokens_map.json", "tokenizer*.json"),
    *("vocab.json", "merges.txt", "chat_template.jinja"),
    *("model*.safetensors", "model.safetensors.index.json"),
)


class RemoteFile(NamedTuple):
    name: str
    revision: str
    size: int
    is_cached: bool
    is_damaged: bool


def folder_of(name: str) -> Path:
    """A hub name that has been downloaded, or else a folder."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # It can't be a hub name.
        if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            return Path(config).parent
    if not (folder := Path(name).expanduser()).is_dir():
        raise ContextorError(f"it is not here. Run `contextor download {name}` and restart")
    return folder


def remote_files(name: str) -> list[RemoteFile]:
    from huggingface_hub import snapshot_download

    with _explaining_failure(name):
        found = snapshot_download(
            name, allow_patterns=list(_WANTED), ignore_patterns="*/*", dry_run=True
        )
    if not any(file.filename.endswith(".safetensors") for file in found):
        raise ContextorError(f"{name} has no safetensors weights, and no other kind is loaded")
    files = []
    for file in found:
        path, size = Path(file.local_path), file.file_size or 0
        is_damaged = path.exists() and path.stat().st_size != size
        files.append(
            RemoteFile(
                file.filename, file.commit_hash, size, file.is_cached and not is_damaged, is_damaged
            )
        )
    return files


def download(name: str, files: list[RemoteFile], report: Callable[[int], object]) -> None:
    """`report` gets the count of bytes that are there. What is whole already is not fetched."""
    from huggingface_hub import hf_hub_download
    from tqdm.auto import tqdm

    done = sum(file.size for file in files if file.is_cached)

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, *_: Any, **options: Any) -> None:
            super().__init__(disable=True)
            self.n = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report(done + int(self.n))

    for file in files:
        with _explaining_failure(name):
            hf_hub_download(
                name,
                file.name,
                revision=file.revision,
                force_download=file.is_damaged,
                tqdm_class=Reporter,
            )
        done += 0 if file.is_cached else file.size
        report(done)
    with _explaining_failure(name):  # Only now does the name stop meaning any older, whole copy.
        hf_hub_download(name, "config.json")


def remembered_name() -> str:
    """The model that `contextor download` turned on."""
    with suppress(OSError, ValueError):
        return _record().read_text("utf-8").strip()
    return ""


def remember(name: str) -> None:
    _record().parent.mkdir(parents=True, exist_ok=True)
    _record().write_text(f"{name}\n", "utf-8")


def _record() -> Path:
    return user_config_path("contextor", appauthor=False) / "language-model"


@contextmanager
def _explaining_failure(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's errors and its HTTP library's have no common base.
        cause = " ".join(str(error.__cause__ or error).split())[:300]
        raise ContextorError(f"{name} could not be downloaded: {cause}") from error
