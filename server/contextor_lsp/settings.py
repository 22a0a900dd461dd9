"""The settings, as they arrive in `initializationOptions` and the `contextor` section.

They are checked without pydantic, whose import would add a fifth to the wait for `initialize`.
"""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from contextor.grammar.permissions import Version
from contextor.language_model.files import DEFAULT_SECONDS, remembered_name

SECTION = "contextor"
_DEVICES = ("auto", "cpu", "cuda", "mps")
_SOURCES = ("seq2tree", "recipes", "workspace", "context", "languageModel")


class _Rule(NamedTuple):
    types: tuple[type, ...]
    wanted: str
    holds: Callable[[Any], object] = lambda _: True


_TEXT, _SWITCH = _Rule((str,), "text"), _Rule((bool,), "true or false")
_RULES = {
    "device": _Rule((str,), f"one of {', '.join(_DEVICES)}", _DEVICES.__contains__),
    "model": _TEXT,
    "embeddingModel": _TEXT,
    "contextModel": _TEXT,
    "languageModel": _TEXT,
    "languageModelSeconds": _Rule((int, float), "from 1 to 600", lambda n: 1 <= n <= 600),
    "sources": _Rule(
        (list,),
        f"a list of some of {', '.join(_SOURCES)}",
        lambda names: names and all(name in _SOURCES for name in names),
    ),
    "rerank": _SWITCH,
    "targetPython": _Rule((str,), 'text such as "3.9"', re.compile(r"(3\.\d{1,2})?").fullmatch),
    "ghostText": _SWITCH,
    "maxSuggestions": _Rule((int,), "a whole number from 1 to 5", lambda n: 1 <= n <= 5),
}


class Settings(NamedTuple):
    device: str = "auto"
    model: str = ""
    embedding_model: str = ""
    context_model: str = ""
    language_model: str = ""
    language_model_seconds: float = DEFAULT_SECONDS
    sources: Sequence[str] = _SOURCES
    rerank: bool = True
    target_python: str = ""
    ghost_text: bool = True
    max_suggestions: int = 5

    def language_model_in_use(self) -> str:
        return (self.language_model or remembered_name()) * ("languageModel" in self.sources)

    def updated(self, values: object) -> tuple["Settings", str]:
        """The new settings, and any complaint. A bad value leaves that one setting as it was."""
        if not isinstance(values, Mapping):
            return self, "" if values in (None, []) else "the settings must be a JSON object"
        good, problems = {}, []
        for name, rule in _RULES.items():
            if type(value := values.get(name)) in rule.types and rule.holds(value):
                good[re.sub("(?=[A-Z])", "_", name).lower()] = values[name]
            elif value is not None:
                problems.append(f"{name} = {value!r:.200}: it must be {rule.wanted}")
        complaint = f"ignoring the setting {'; '.join(problems)}" if problems else ""
        return self._replace(**good), complaint


def target_version(setting: str, folder: Path | None) -> Version | None:
    """The oldest Python to write for: the setting, or else the project's `requires-python`."""
    if not setting and folder:
        # A project file that is missing or half edited just says nothing.
        with suppress(OSError, ValueError, KeyError, TypeError):
            project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))["project"]
            setting = re.sub(r"(<|!=)[^,]*", "", project["requires-python"])
    minor = re.search(r"3\.(\d+)", setting)
    return (3, int(minor[1])) if minor else None
