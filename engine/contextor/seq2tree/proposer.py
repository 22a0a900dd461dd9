"""The generator as a source of candidates, and as a judge of other sources' candidates."""

import ast
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from contextor.candidate import Candidate, Checked
from contextor.context.request import Request
from contextor.context.symbols import Scope
from contextor.devices import Notify, Placed
from contextor.grammar.permissions import MODULE_BODY, Allow, Version
from contextor.inference.int8 import has_int8
from contextor.seq2tree.checkpoint import load_checkpoint
from contextor.seq2tree.generator import Generated, Generator
from contextor.seq2tree.source import build_source
from contextor.seq2tree.tracing import Trace, trace


class Seq2Tree:
    stage = "the generator's scores"

    def __init__(self, folder: Path, device: torch.device, notify: Notify) -> None:
        self._generator = Placed(partial(_load, folder), device, notify)
        # The first run is slow, and shows whether the device works.
        self.generate("print 1", Scope(), MODULE_BODY)

    @property
    def device(self) -> torch.device:
        return self._generator.device

    @property
    def word_embeddings(self) -> Tensor:
        embeddings = self._generator.run(lambda g: g.network.encoder.get_input_embeddings())
        return embeddings.get_parameter("weight")

    def propose(self, request: Request, target: Version | None) -> list[Candidate]:
        results = self.generate(request.comment.text, request.scope, request.place.allow, target)
        return [Candidate(r.module, {"generated": 1, **_evidence(r)}) for r in results]

    def judge(self, request: Request, checked: Sequence[Checked]) -> list[dict[str, float] | None]:
        """Not the calls to own code: it would mark down whatever its input doesn't show.

        A recipe that it could not have written is dropped.
        """
        unscored = [entry for entry in checked if "scored" not in entry.evidence]
        asked = [
            e.finished.proposed for e in unscored if e.is_only_a_recipe or "drafted" in e.evidence
        ]
        results = self._generator.run(lambda g: g.score(request.comment.text, request.scope, asked))
        found = {m: _evidence(r) if r else None for m, r in zip(asked, results, strict=True)}
        verdicts = ((entry, found.get(entry.finished.proposed, {})) for entry in checked)
        return [own if entry.is_only_a_recipe else own or {} for entry, own in verdicts]

    def generate(
        self,
        comment: str,
        scope: Scope,
        place: Allow,
        target: Version | None = None,
        beam: int | None = None,
    ) -> list[Generated]:
        return self._generator.run(lambda g: g.generate(comment, scope, place, target, beam))

    def trace(self, request: Request, module: ast.Module) -> Trace | None:
        source = build_source(request.comment.text, request.scope)
        return self._generator.run(lambda generator: trace(generator, source, module))


def _load(folder: Path, device: torch.device) -> Generator:
    loaded = load_checkpoint(folder, is_for_serving=True)
    network = loaded.network.to(device)
    if has_int8(device):
        network.use_int8()
    return Generator(network, loaded.featurizer, has_fixed_shapes=device.type == "cuda")


def _evidence(result: Generated) -> dict[str, float]:
    return {
        "scored": 1,
        "left_to_right": result.left_to_right,
        "right_to_left": result.right_to_left,
        # The first steps away from certainty say the most.
        "surprise": math.log1p(abs(result.left_to_right + result.right_to_left) / 2),
        "per_step": result.score,
        "log_length": math.log(result.length),
    }
