"""The shape of a generator, as stored with its weights."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator


class ModelConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    decoder: Literal["transformer", "lstm"] = "transformer"
    hidden: PositiveInt = 256
    dropout: float = Field(0.0, ge=0, lt=1)
    separate_heads: bool = False
    directions: Literal[1, 2] = 2
    order: Literal["tree", "reversed"] = "tree"  # Of the second direction.
    max_steps: int = Field(64, ge=3)
    beam: PositiveInt = 4  # In each direction.
    # The Transformer's.
    layers: PositiveInt = 3
    heads: PositiveInt = 4
    feed_forward: PositiveInt = 1024
    theta: float = 0.2  # How much each direction takes from the other.
    # The LSTM's.
    noise_mask: bool = True

    @property
    def is_bidirectional(self) -> bool:
        return self.directions == 2

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.order == "reversed" and not self.is_bidirectional:
            raise ValueError("order is that of the second direction, so it needs directions = 2")
        if self.decoder == "transformer" and self.hidden % self.heads:
            raise ValueError("hidden must be a multiple of heads")
        return self
