"""The generator as a source of candidates, on a device that may fail."""

import math
from contextlib import suppress
from pathlib import Path

import torch

from contextor.candidate import Candidate
from contextor.context.request import Request
from contextor.context.symbols import Scope
from contextor.devices import CPU, Notify, fallback_message
from contextor.grammar.permissions import MODULE_BODY, Allow, Version
from contextor.seq2tree.checkpoint import load_checkpoint
from contextor.seq2tree.generator import Generated


class Seq2Tree:
    def __init__(self, folder: Path, device: torch.device, notify: Notify) -> None:
        self._folder, self._notify = folder, notify
        self._generator = load_checkpoint(folder)
        self.device = device
        # The first run is slow, and shows whether the device works.
        self.generate("print 1", Scope(), MODULE_BODY)

    def propose(self, request: Request, target: Version | None) -> list[Candidate]:
        results = self.generate(request.comment.text, request.scope, request.place.allow, target)
        return [
            Candidate(
                result.module,
                "seq2tree",
                result.score,
                math.exp((result.left_to_right + result.right_to_left) / 2),
                {"left_to_right": result.left_to_right, "right_to_left": result.right_to_left},
            )
            for result in results
        ]

    def generate(
        self, comment: str, scope: Scope, place: Allow, target: Version | None = None
    ) -> list[Generated]:
        if self.device != CPU:
            try:
                if self._generator.network.device == CPU:
                    self._generator.network.to(self.device)
                return self._generator.generate(comment, scope, place, target)
            except RuntimeError as error:  # Running out of memory is one of these.
                self._notify(fallback_message(self.device, error))
                # From disk, because a failed GPU may not give the weights back.
                self._generator, self.device = load_checkpoint(self._folder), CPU
                with suppress(RuntimeError):
                    torch.cuda.empty_cache()
        return self._generator.generate(comment, scope, place, target)
