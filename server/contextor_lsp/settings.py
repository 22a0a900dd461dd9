"""The settings, as they arrive in `initializationOptions` and the `contextor` section."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from contextor.grammar.permissions import Version
from contextor.language_model.files import DEFAULT_SECONDS, remembered_name
from contextor.validation import describe

SECTION = "contextor"
Source = Literal["seq2tree", "recipes", "workspace", "languageModel"]


class Settings(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, strict=True)

    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    model: str = ""
    embedding_model: str = ""
    language_model: str = ""
    language_model_seconds: float = Field(DEFAULT_SECONDS, ge=1, le=600)
    sources: list[Source] = Field(list(get_args(Source)), min_length=1)
    rerank: bool = True
    target_python: str = Field("", pattern=r"^(3\.\d{1,2})?$")
    ghost_text: bool = True
    max_suggestions: int = Field(5, ge=1, le=5)

    def language_model_in_use(self) -> str:
        return (self.language_model or remembered_name()) * ("languageModel" in self.sources)

    def updated(self, values: object) -> tuple["Settings", str]:
        """The new settings, and any complaint. A bad value leaves that one setting as it was."""
        if not isinstance(values, Mapping):
            return self, "" if values in (None, []) else "the settings must be a JSON object"
        current: dict[str, Any] = self.model_dump(by_alias=True)
        given = {name: value for name, value in values.items() if value is not None}
        try:
            return Settings(**current | given), ""
        except ValidationError as error:
            bad = {problem["loc"][0] for problem in error.errors()}
            good = {name: value for name, value in given.items() if name not in bad}
            return Settings(**current | good), f"ignoring the setting {describe(error)}"


def target_version(setting: str, folder: Path | None) -> Version | None:
    """The oldest Python to write for: the setting, or else the project's `requires-python`."""
    if not setting and folder:
        # A project file that is missing or half edited just says nothing.
        with suppress(OSError, ValueError, KeyError, TypeError):
            project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))["project"]
            setting = re.sub(r"(<|!=)[^,]*", "", project["requires-python"])
    minor = re.search(r"3\.(\d+)", setting)
    return (3, int(minor[1])) if minor else None
