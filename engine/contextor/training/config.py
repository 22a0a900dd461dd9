"""A training run's settings, read from TOML. `default.toml` explains them."""

import tomllib
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from contextor.errors import ContextorError
from contextor.seq2tree.config import ModelConfig
from contextor.validation import describe

DEFAULT_CONFIG = Path(__file__).with_name("default.toml")


class Share(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    per_epoch: PositiveInt
    until: float = Field(1.0, gt=0, le=1)
    first_rows: PositiveInt | None = None


class Schedule(BaseModel):
    """What the runs of every kind of model have."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = 1
    epochs: PositiveInt = 5
    batch_size: PositiveInt = 56
    warmup: float = Field(0.03, ge=0, lt=1)
    dev_rows: PositiveInt = 240
    dev_every: PositiveInt = 1
    save_every: PositiveInt = 100
    made_up_files: float = Field(0.6, ge=0, le=1)
    bfloat16: bool = False
    mix: dict[str, Share] = Field(min_length=1)


class TrainingConfig(Schedule):
    optimizer: Literal["muon", "adamw"] = "muon"
    learning_rate: float = Field(1.8e-3, gt=0)
    encoder_learning_rate: float = Field(2e-4, ge=0)
    weight_decay: float = Field(0.05, ge=0)
    sharing: float = Field(0.5, ge=0, le=1)
    lambda1: float = Field(0.95, gt=0, le=1)
    lambda2: float = Field(0.2, ge=0, le=1)
    sampling_epochs: float = Field(5, ge=0)
    model: ModelConfig = ModelConfig()


Config = TypeVar("Config", bound=Schedule)


def preset(name: str) -> Path:
    return Path(__file__).with_name("presets") / f"{name}.toml"


def read_config(path: Path, kind: type[Config], seed: int | None = None) -> Config:
    """A `seed` replaces the file's."""
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
        return kind(**values | ({} if seed is None else {"seed": seed}))
    except ValidationError as error:
        raise ContextorError(f"{path}: {describe(error)}") from error
    except ValueError as error:
        raise ContextorError(f"{path}: {error}") from error
