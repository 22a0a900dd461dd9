"""The one way from a request to suggestions: propose, check, rank. Every front end calls it."""

import logging
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice

from contextor.cancellation import stop_if_unwanted
from contextor.candidate import Candidate, CandidateSource, Checked, Judge, Suggestion
from contextor.checks.gate import Gate
from contextor.checks.rejection import Rejected
from contextor.context.request import Request
from contextor.documentation import documentation_of
from contextor.grammar.permissions import Version
from contextor.language_model.service import LanguageModel
from contextor.pool import Pool
from contextor.ranking.confidence import (
    CONFIDENT,
    Calibration,
    Setting,
    asks_for_nothing,
    may_be_shown,
)
from contextor.ranking.context_evidence import compared, file_evidence
from contextor.ranking.evidence import FitJudge
from contextor.ranking.meaning import MeaningJudge
from contextor.ranking.quick_path import is_settled
from contextor.ranking.ranker import QUICK_WEIGHTS, Ranked, Ranker, log_odds
from contextor.ranking.second_round import (
    SECOND_WEIGHTS,
    finalists,
    needs_a_second_round,
    second_evidence,
)
from contextor.ranking.shortlist import (
    count_in_reach,
    with_a_chance,
    without_hopeless_recipes,
    worth_scoring,
)
from contextor.sce.service import Sce
from contextor.sources.context.source import ContextSource
from contextor.sources.statements import repeated
from contextor.stages import stage

CONTEXT, LANGUAGE_MODEL = "context", "languageModel"
_SHORTLIST = 5
_WRITING_SHARE = 0.75  # Of the language model's time. It scores the finalists in the rest.
_log = logging.getLogger(__name__)


class Pipeline:
    def __init__(
        self,
        sources: Mapping[str, CandidateSource],
        judges: Sequence[Judge],
        sce: Sce,
        context: ContextSource,
        language_model: LanguageModel,
        notify: Callable[[str], None],
    ) -> None:
        self._sources, self._sce, self._notify = sources, sce, notify
        self._context, self._language_model = context, language_model
        self._fit, self._judges, self._meaning = FitJudge(), judges, MeaningJudge(sce)
        self._quick_ranker, self._ranker = Ranker(QUICK_WEIGHTS), Ranker()
        self._second_ranker = Ranker(SECOND_WEIGHTS)
        self._calibration = Calibration()
        self._failed: set[str] = set()

    def suggest(
        self,
        request: Request,
        count: int,
        target: Version | None = None,
        sources: Collection[str] | None = None,
        rerank: bool = True,
    ) -> list[Suggestion]:
        """Best first, or without `rerank` in each source's own order.

        `target` is the oldest Python that the code has to compile on.
        """
        pool = self.first_round(request, target, sources, max(count, _SHORTLIST) * rerank)
        ranked = self._quick_ranker.ranked(pool.entries, rerank)
        is_open = not is_settled(request, ranked) if rerank else not ranked
        if is_open and CONTEXT in (sources or [CONTEXT]):
            with self._reporting_failure("the context model"):
                if entries := self.context_round(request, pool, ranked):
                    ranked = with_a_chance(self._ranker.ranked(entries, rerank))
        is_on = self._language_model.name and LANGUAGE_MODEL in (sources or [LANGUAGE_MODEL])
        if is_on and needs_a_second_round(request, ranked):
            with self._reporting_failure("the language model"), stage("language model"):
                if entries := self.second_round(request, pool, ranked):
                    ranked = self._second_ranker.ranked(entries, rerank)
        with stage("gate"):
            return list(islice(self._through_the_gate(ranked, request), count))

    def first_round(
        self,
        request: Request,
        target: Version | None,
        sources: Collection[str] | None = None,
        shortlist: int = 0,
    ) -> Pool:
        """The quick sources' candidates, with their evidence. With a `shortlist`, that many."""
        pool = Pool(request, target)
        for name, source in self._sources.items():
            if name in (sources or [name]) and not request.is_for_a_body:
                candidates: Sequence[Candidate] = ()
                with self._reporting_failure(f"the {name} source"), stage(name):
                    candidates = source.propose(request, target)
                self._add(candidates, name, pool)
        entries = self._judged(request, pool.entries, [self._fit])
        if shortlist:
            entries = without_hopeless_recipes(entries, self._quick_ranker, shortlist)
        entries = self._judged(request, entries, self._judges)
        if shortlist:
            entries = [entry for _, entry in self._quick_ranker.ranked(entries)[:shortlist]]
        near = count_in_reach(entries, self._quick_ranker) if shortlist else len(entries)
        pool.keep([*self._judged(request, entries[:near], [self._meaning]), *entries[near:]])
        return pool

    def context_round(self, request: Request, pool: Pool, ranked: Ranked) -> list[Checked]:
        """The best so far, the context model's own and the project's, all scored by that model."""
        if not self._context.model.is_ready():
            return []
        pool.keep(
            entry._replace(evidence={**entry.evidence, "is_quick": 1, "quick_log_odds": odds})
            for probability, entry in ranked
            for odds in [log_odds(probability, 1e-3)]
        )
        with stage("the project"):
            prompt = self._context.prompt(request, pool.entries)
        writer = self._context.writer(request, prompt)
        with stage(CONTEXT):
            drafts = writer.write()
        self._add(drafts, CONTEXT, pool, spells_best=True)
        for module, evidence in () if request.is_for_a_body else repeated(request, prompt.found):
            with self._reporting_failure("checking a candidate"):
                self._add([writer.candidate(module, evidence)], CONTEXT, pool)
        name = writer.name * (writer.name not in pool.around.taken)
        entries = [e._replace(finished=e.finished.with_name(name)) for e in pool.entries]
        new = [entry for entry in entries if "is_quick" not in entry.evidence]
        entries = entries[: len(entries) - len(new)] + self._judged(request, new, [self._fit])
        entries = self._judged(
            request, worth_scoring(entries), [writer, *self._judges, self._meaning]
        )
        with stage("fit"):
            shown, related = prompt.above + prompt.below, prompt.related
            found = (file_evidence(request, shown, related, entry) for entry in entries)
            return [
                entry._replace(evidence={**entry.evidence, **own, **more})
                for entry, own, more in zip(entries, found, compared(entries), strict=True)
            ]

    def second_round(self, request: Request, pool: Pool, ranked: Ranked) -> list[Checked]:
        """The best so far and the language model's own, all scored by it. None if it fails."""
        model = self._language_model
        if not model.loaded():
            return []
        with model.guarded():
            deadline = time.monotonic() + _WRITING_SHARE * model.seconds
            writer = model.writer(request, self._context.related(request))
            pool.keep(finalists(request, ranked))
            known = len(pool.entries)
            self._add(writer.write(deadline), LANGUAGE_MODEL, pool)
            new = self._judged(request, pool.entries[known:], [self._fit])
            entries = self._judged(request, [*pool.entries[:known], *new], [self._meaning])
            if request.is_for_a_body or not entries:
                return entries
            verdicts = writer.judge([entry.finished.code for entry in entries])
            return list(map(partial(second_evidence, writer.asked), entries, verdicts))
        return []

    def is_silent(self, request: Request) -> bool:
        """Whether no suggestion for it could be confident."""
        return asks_for_nothing(request, self._sce)

    def _add(
        self, candidates: Iterable[Candidate], source: str, pool: Pool, spells_best: bool = False
    ) -> None:
        for candidate in candidates:
            with self._reporting_failure("checking a candidate"), stage("checks"):
                pool.add(candidate, source, spells_best)

    def _judged(
        self, request: Request, entries: list[Checked], judges: Sequence[Judge]
    ) -> list[Checked]:
        for judge in judges:
            with self._reporting_failure("scoring the candidates"), stage(judge.stage):
                verdicts = zip(entries, judge.judge(request, entries), strict=True)
                entries = [
                    entry._replace(evidence={**entry.evidence, **more})
                    for entry, more in verdicts
                    if more is not None
                ]
        return entries

    @contextmanager
    def _reporting_failure(self, part: str) -> Iterator[None]:
        """One message for each part, and the rest goes on."""
        stop_if_unwanted()
        try:
            yield
        except (Rejected, RecursionError) as reason:
            _log.debug("%s gave nothing: %s", part, reason)
        except Exception as error:
            _log.exception("%s failed", part)
            if part not in self._failed:
                self._failed.add(part)
                self._notify(f"{part} failed, so some suggestions may be missing: {error!r:.200}")

    def _through_the_gate(self, ranked: Ranked, request: Request) -> Iterator[Suggestion]:
        setting, gate = Setting(request, self._sce), Gate(request)
        for probability, (finished, source, evidence, origin, documentation) in ranked:
            stop_if_unwanted()
            try:
                insertions = gate.insertions(finished.code, finished.imports)
            except Rejected as reason:
                _log.debug("the gate dropped a candidate: %s", reason)
                continue
            confidence = self._calibration.confidence(setting.signs(probability, evidence))
            confidence *= not setting.is_unwanted(finished)
            yield Suggestion(
                finished.code,
                finished.imports,
                *insertions,
                source,
                origin,
                {"probability": probability, **evidence},
                confidence,
                confidence >= CONFIDENT and may_be_shown(finished),
                documentation or documentation_of(finished.proposed, request.scope),
                finished.proposed,
            )
