"""The generator as a source of candidates, on a device that may fail."""

import ast
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import torch

from contextor.candidate import Candidate
from contextor.context.request import Request
from contextor.context.symbols import Scope
from contextor.devices import CPU, Notify, fallback_message
from contextor.grammar.permissions import MODULE_BODY, Allow, Version
from contextor.seq2tree.affinity import Affinities
from contextor.seq2tree.checkpoint import load_checkpoint
from contextor.seq2tree.generator import Generated, Generator

Result = TypeVar("Result")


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
            Candidate(result.module, {"generated": 1, **evidence})
            for result, evidence in zip(results, self._evidence(request, results), strict=True)
        ]

    def evidence_for(
        self, request: Request, modules: Sequence[ast.Module]
    ) -> list[dict[str, float] | None]:
        """What the generator makes of another source's candidates."""
        results = self._run(lambda g: g.score(request.comment.text, request.scope, modules))
        evidence = iter(self._evidence(request, list(filter(None, results))))
        return [result and next(evidence) for result in results]

    def generate(
        self, comment: str, scope: Scope, place: Allow, target: Version | None = None
    ) -> list[Generated]:
        return self._run(lambda generator: generator.generate(comment, scope, place, target))

    def _evidence(self, request: Request, results: Sequence[Generated]) -> list[dict[str, float]]:
        affinities = Affinities(self._generator, request.mentions)
        return [
            {
                "left_to_right": result.left_to_right,
                "right_to_left": result.right_to_left,
                "likelihood": math.exp((result.left_to_right + result.right_to_left) / 2),
                "per_step": result.score,
                "log_length": math.log(result.length),
                "name_affinity": affinities.of_unmentioned_names(result.module),
            }
            for result in results
        ]

    def _run(self, work: Callable[[Generator], Result]) -> Result:
        if self.device != CPU:
            try:
                if self._generator.network.device == CPU:
                    self._generator.network.to(self.device)
                return work(self._generator)
            except RuntimeError as error:  # Running out of memory is one of these.
                self._notify(fallback_message(self.device, error))
                # From disk, because a failed GPU may not give the weights back.
                self._generator, self.device = load_checkpoint(self._folder), CPU
                with suppress(RuntimeError):
                    torch.cuda.empty_cache()
        return work(self._generator)
