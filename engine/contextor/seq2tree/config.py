"""The shape of a generator, as stored with its weights."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator


class ModelConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    decoder: Literal["transformer"] = "transformer"
    hidden: PositiveInt = 256
    layers: PositiveInt = 3
    heads: PositiveInt = 4
    feed_forward: PositiveInt = 1024
    dropout: float = Field(0.0, ge=0, lt=1)
    theta: float = 0.2  # How much each direction takes from the other.
    max_steps: int = Field(64, ge=3)

    @model_validator(mode="after")
    def _heads_divide_hidden(self) -> Self:
        if self.hidden % self.heads:
            raise ValueError("hidden must be a multiple of heads")
        return self
