"""The settings of a run of the context model. docs/training.md explains them."""

from pathlib import Path

from pydantic import Field, NonNegativeInt, PositiveInt

from contextor.training.config import Schedule

DEFAULT_CONFIG = Path(__file__).with_name("default.toml")
ADAPTER_CONFIG = Path(__file__).with_name("adapter.toml")


class ContextConfig(Schedule):
    row_tokens: int = Field(1024, ge=128, le=2048)
    learning_rate: float = Field(3e-4, gt=0)
    weight_decay: float = Field(0.02, ge=0)
    file_weight: float = Field(0.06, ge=0)
    review_weight: float = Field(0.4, ge=0)
    most_from_a_project: PositiveInt = 1500
    project_bytes: PositiveInt = 3_000_000
    adapter_rank: NonNegativeInt = 0
