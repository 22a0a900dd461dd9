"""What the network and the search need from a synchronous bidirectional decoder."""

from abc import ABC, abstractmethod

from torch import Tensor, nn


class Stepper(ABC):
    """Decodes one source a step at a time, and holds whatever the steps so far have left."""

    @abstractmethod
    def step(
        self,
        inputs: Tensor,  # [direction, beam, hidden]
        leader_lengths: Tensor,  # [direction]
    ) -> Tensor:  # [direction, beam, hidden]
        """Each hypothesis sees itself and the other direction's leader, which is its beam 0.

        A leader that has finished is seen only up to its length.
        """

    @abstractmethod
    def reorder(self, parents: Tensor) -> None:  # [direction, beam]
        """Let each hypothesis continue from the one at `parents` in the same direction."""


class Decoder(nn.Module, ABC):
    @abstractmethod
    def forward(
        self,
        inputs: Tensor,  # [batch, direction, steps, hidden]
        memory: Tensor,  # [batch, source, hidden]
        source_mask: Tensor,  # [batch, source], True = usable
        sharing: bool,  # Whether the directions see each other.
    ) -> Tensor:  # [batch, direction, steps, hidden]
        """All steps at once. Step t sees steps up to t of both directions."""

    @abstractmethod
    def start(self, memory: Tensor, beam: int) -> Stepper:  # memory: [1, source, hidden]
        """Begin a search."""
