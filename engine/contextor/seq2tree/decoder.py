"""What the network and the search need from a synchronous bidirectional decoder."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn


class Attention(NamedTuple):
    source: Tensor  # [direction, steps, source]
    other: Tensor | None = None  # [direction, steps, the other direction's steps]
    masked: Tensor | None = None  # What the noise mask leaves of `other`.


class Stepper(ABC):
    """Decodes one source a step at a time, and holds whatever the steps so far have left."""

    state: list[Tensor]  # All that it holds of its source and its steps, changed only in place.

    @abstractmethod
    def step(
        self,
        inputs: Tensor,  # [direction, beam, hidden]
        parents: Tensor,  # [direction, beam]: the hypothesis of the last step that each continues
        leader_lengths: Tensor,  # [direction]
        number: Tensor,  # [1]: of this step, from 0
        window: int,  # Any count of steps above `number`. The result is the same.
    ) -> Tensor:  # [direction, beam, hidden]
        """Each hypothesis sees itself and the other direction's leader, which is its beam 0.

        A leader that has finished is seen only up to its length.
        """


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
    def attention(self, inputs: Tensor, memory: Tensor, source_mask: Tensor) -> Attention:
        """The weights that `forward` uses for a batch of one."""

    @abstractmethod
    def branches(
        self,
        inputs: Tensor,  # [direction, nodes, hidden]
        depths: Tensor,  # [direction, nodes]
        ancestry: Tensor,  # [direction, nodes, nodes], True = itself or an ancestor
        memory: Tensor,  # [1, source, hidden]
    ) -> Tensor:  # [direction, nodes, hidden]
        """Sequences that share their beginnings, as a trie. The directions don't see each other."""

    @abstractmethod
    def start(self, memory: Tensor, source_mask: Tensor, beam: int) -> Stepper:
        """Begin a search of one source."""
