"""A loaded language model at work on one request: it writes code, and scores other code."""

import ast
import math
import re
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import filterfalse

from contextor.candidate import Candidate
from contextor.checks.foreign import PLACEHOLDER
from contextor.checks.names import free_names
from contextor.checks.printing import indented
from contextor.checks.rejection import Rejected
from contextor.context.request import Request
from contextor.document.page import INDENT, respaced
from contextor.language_model.asking import asked_by
from contextor.language_model.decoding import Rules, decode, parsed
from contextor.language_model.distractions import stray_variables
from contextor.language_model.prompt import Prompt, build_prompt
from contextor.language_model.steering import doubt, may_begin
from contextor.language_model.stopping import is_met, only_prepares
from contextor.language_model.tidying import tidied
from contextor.language_model.tokens import Healed, Tokens
from contextor.models.causal.reader import Reader
from contextor.models.causal.search import Draft
from contextor.workspace.search import Hit

_CPU_PROMPT, _GPU_PROMPT = 320, 1280  # Tokens, without the comment.
_LINE_TOKENS, _BLOCK_TOKENS = 160, 320
_ASSIGNED = re.compile(r"(\w+) = ")


class Writer:
    def __init__(
        self,
        reader: Reader,
        tokens: Tokens,
        request: Request,
        matches: Sequence[Hit] = (),
        related: Sequence[str] = (),
        is_on_cpu: bool = True,
    ) -> None:
        self._reader, self._tokens, self._request = reader, tokens, request
        self._related, self._budget = related, _CPU_PROMPT if is_on_cpu else _GPU_PROMPT
        self._matches = {hit.definition.name: hit for hit in matches}
        self.asked = asked_by(request)
        self._room = min(_BLOCK_TOKENS, reader.network.most_tokens // 3)
        self.prompt = self._prompt_without(())
        self._healed = self._heal(self.prompt)
        self._usual_name = "result"

    def write(self, deadline: float) -> list[Candidate]:
        """From one draft, and from a second if variables that nobody named got into the first."""
        halfway = (time.monotonic() + deadline) / 2
        candidates = self._candidates(self._draft(self._healed, deadline), {})
        if not candidates:
            return []
        if assigned := _ASSIGNED.match(ast.unparse(candidates[-1].module)):
            self._usual_name = assigned[1] if self._is_new(assigned[1]) else self._usual_name
        strays, has_time = stray_variables(self._request), time.monotonic() < halfway

        def reads_one(candidate: Candidate) -> bool:
            return any(name.id in strays for name in free_names(candidate.module))

        needs_another = has_time and reads_one(candidates[0])
        if needs_another and (prompt := self._prompt_without(strays)) != self.prompt:
            draft = self._draft(self._heal(prompt), deadline)
            candidates += filterfalse(reads_one, self._candidates(draft, {"is_redrafted": 1.0}))
        # Where both give the same code, the first one's evidence stands.
        return sorted(candidates, key=lambda candidate: candidate.evidence["is_shortened"])

    def judge(self, codes: Sequence[str]) -> list[dict[str, float]]:
        texts = list(map(self._as_it_would_write, codes))
        # In this order, those that begin alike share the cache.
        scores = {text: self.log_probabilities(text) for text in sorted(set(texts))}
        best = max(map(sum, scores.values()))
        return [
            {
                "model_behind": math.log1p(best - sum(each)),
                "model_surprise": math.log1p(-sum(each)),
                "model_per_token": sum(each) / len(each),
                "model_worst_token": min(each),
            }
            for each in map(scores.__getitem__, texts)
        ]

    def log_probabilities(self, text: str) -> list[float]:
        """Of each token of `text`, after the prompt."""
        new = self._tokens.continued(self.prompt, self._healed, text)[: self._room]
        self._reader.begin(self._healed.tokens[:-1])
        return self._reader.scores([[self._healed.tokens[-1], *new]])[0]

    def _prompt_without(self, hidden: Collection[str]) -> Prompt:
        return build_prompt(
            self._request,
            [hit.definition for hit in self._matches.values()],
            self._budget,
            lambda text: len(self._tokens.encode(text)),
            hidden,
            self._related,
        )

    def _heal(self, prompt: Prompt) -> Healed:
        return self._tokens.healed(prompt, self._reader.network.most_tokens - self._room - 8)

    def _draft(self, healed: Healed, deadline: float) -> Draft:
        asked, is_for_a_body = self.asked, self._request.is_for_a_body
        rules = Rules(
            self.prompt.level,
            min(_BLOCK_TOKENS if asked.block else _LINE_TOKENS, self._room),
            deadline,
            (lambda *_: False) if is_for_a_body else partial(is_met, asked=asked),
            partial(may_begin, asked=asked),
            partial(doubt, asked=asked),
            self._opening(),
        )
        return decode(self._reader, self._tokens, healed, rules)

    def _candidates(self, draft: Draft, evidence: dict[str, float]) -> list[Candidate]:
        """All that it wrote, and then each shorter run of statements that may be the answer."""
        statements = parsed(draft.text, self.prompt.level)
        if self._request.is_for_a_body and draft.is_cut_off:
            return []  # Half of a body would look finished.
        lengths = [n for n, s in enumerate(statements[:-1], 1) if not only_prepares(s)]
        lengths = [] if self._request.is_for_a_body else lengths
        if statements and not (draft.is_cut_off and only_prepares(statements[-1])):
            lengths.append(len(statements))
        candidates = []
        for length in reversed(lengths):
            with suppress(Rejected):
                module = tidied(statements[:length], self._request, self.asked)
                more = {"written": 1.0, "is_shortened": float(length < len(statements))}
                candidates.append(self._candidate(module, evidence | more))
        return candidates

    def _opening(self) -> list[int]:
        """Or a model would choose its own name for the function."""
        if not (name := self.asked.function_name):
            return []
        header = f"\n{INDENT * (self.prompt.level or 0)}def {name}("
        return self._tokens.continued(self.prompt, self._healed, header)

    def _as_it_would_write(self, code: str) -> str:
        """With one name for every new variable, so that only the values are compared."""
        if self.prompt.level is None:
            return f" {code}"
        if (assigned := _ASSIGNED.match(code)) and "\n" not in code and self._is_new(assigned[1]):
            code = self._usual_name + code.removeprefix(assigned[1])
        unit = self._request.style.indent_unit
        code = "\n".join(respaced(line, unit) for line in code.split("\n"))
        return "\n" + indented(code, INDENT * self.prompt.level, "\n")

    def _is_new(self, name: str) -> bool:
        return all(symbol.name != name for symbol in self._request.scope.symbols)

    def _candidate(self, module: ast.Module, evidence: dict[str, float]) -> Candidate:
        """With the import of a workspace definition, if it calls one."""
        uses = list(self._uses_of_matches(module))
        has_value = (
            False if self._request.is_for_a_body else None
        )  # A body stays as it was written.
        if not uses:
            return Candidate(module, evidence, has_value=has_value)
        hit = self._matches[uses[0].id]
        for use in uses:
            use.id = PLACEHOLDER if use.id == hit.definition.name else use.id
        return Candidate(module, evidence, hit.foreign, hit.origin, has_value)

    def _uses_of_matches(self, module: ast.Module) -> Iterator[ast.Name]:
        return (n for n in free_names(module) if n.id in self._matches and self._is_new(n.id))
