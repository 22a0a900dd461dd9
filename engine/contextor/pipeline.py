"""The one way from a request to suggestions: propose, check, rank. Every front end calls it."""

import logging
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from contextor.candidate import CandidateSource, Suggestion
from contextor.checks.finishing import Finished, finish
from contextor.checks.gate import pass_gate
from contextor.checks.rejection import Rejected
from contextor.checks.surroundings import Surroundings
from contextor.context.request import Request
from contextor.devices import Notify, choose_device
from contextor.grammar.permissions import Version
from contextor.ranking.evidence import fit_evidence
from contextor.ranking.ranker import Ranker, is_confident
from contextor.retrieval.search import RecipeSearch
from contextor.seq2tree.checkpoint import SHIPPED
from contextor.seq2tree.proposer import Seq2Tree

_log = logging.getLogger(__name__)


class Checked(NamedTuple):
    finished: Finished
    source: str  # The first that proposed it.
    evidence: dict[str, float]


class Pipeline:
    def __init__(self, sources: Mapping[str, CandidateSource], ranker: Ranker) -> None:
        self._sources = sources
        self._ranker = ranker

    def suggest(
        self,
        request: Request,
        count: int,
        target: Version | None = None,
        sources: Collection[str] | None = None,
    ) -> list[Suggestion]:
        """Best first. `target` is the oldest Python that the code has to compile on."""
        checked = self.checked(request, target, sources)
        probabilities = self._ranker.probabilities([entry.evidence for entry in checked])
        ranked = sorted(zip(probabilities, checked, strict=True), key=lambda pair: -pair[0])
        return list(islice(_through_the_gate(ranked, request), count))

    def checked(
        self, request: Request, target: Version | None, sources: Collection[str] | None = None
    ) -> list[Checked]:
        """Where sources agree on the code, it stands once, with the evidence of both."""
        around, mentions = Surroundings(request), request.mentions
        by_code: dict[str, Checked] = {}
        for name, source in self._sources.items():
            for candidate in source.propose(request, target) if name in (sources or [name]) else ():
                try:
                    finished = finish(candidate.module, request, around)
                except Rejected as reason:
                    _log.debug("a check dropped a candidate: %s", reason)
                    continue
                if earlier := by_code.get(finished.code):
                    earlier.evidence.update(dict(candidate.evidence) | earlier.evidence)
                else:
                    fit = fit_evidence(finished, mentions, self._ranker.lexicon)
                    by_code[finished.code] = Checked(finished, name, {**candidate.evidence, **fit})
        return list(by_code.values())


def load_pipeline(model: str, device: str, notify: Notify) -> Pipeline:
    """An empty `model` is the shipped one."""
    generator = Seq2Tree(Path(model or SHIPPED).expanduser(), choose_device(device, notify), notify)
    return Pipeline(
        {"seq2tree": generator, "recipes": RecipeSearch(generator.evidence_for)}, Ranker()
    )


def _through_the_gate(
    ranked: list[tuple[float, Checked]], request: Request
) -> Iterator[Suggestion]:
    for probability, (finished, source, evidence) in ranked:
        try:
            insertions = pass_gate(request, finished.code, finished.imports)
        except Rejected as reason:
            _log.debug("the gate dropped a candidate: %s", reason)
            continue
        scores, confident = (
            {"probability": probability, **evidence},
            is_confident(probability, finished),
        )
        yield Suggestion(finished.code, finished.imports, *insertions, source, scores, confident)
