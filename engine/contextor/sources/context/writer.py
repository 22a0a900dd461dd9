"""The context model at work on one request: it writes code, and scores every source's."""

import ast
import keyword
import math
import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cache, partial

from contextor.candidate import Candidate, Checked
from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import BUILTINS
from contextor.checks.naming import new_target
from contextor.checks.rejection import Rejected
from contextor.context.compiling import parse_quietly
from contextor.context.request import Request
from contextor.document.page import respaced
from contextor.models.causal import grammar
from contextor.models.causal.search import Draft, Plan, Verdict, search
from contextor.ranking.shortlist import worth_reviewing
from contextor.sources.context.drafts import candidate_of, parsed
from contextor.sources.context.model import ContextModel, Loaded
from contextor.sources.context.prompt import CODE, END, Prompt
from contextor.workspace.search import WorkspaceSearch

_BEAMS, _MARGIN = 5, 5.5
_MOST_TOKENS, _MOST_SCORED = 200, 120
_NEW_NAME = re.compile(r"(?:from .*\n)*(\w+) = ")
# A name that is whole, outside strings and imports, and neither an attribute nor a keyword.
_NAME = re.compile(r"""'[^'\n]*'?|"[^"\n]*"?|^from .*|(?<![\w.])([^\W\d]\w*)(?=[^\w=])""", re.M)
_IDLE_LINE = re.compile(r"\n *(#|\"\"\"|''')$")


class ContextWriter:
    stage = "context model's scores"

    def __init__(
        self, model: ContextModel, request: Request, prompt: Prompt, workspace: WorkspaceSearch
    ) -> None:
        self._model, self._request, self._prompt = model, request, prompt
        self._visible = request.scope.names
        self._definition_named = cache(partial(workspace.named, request))
        self.name = ""  # What it calls the value that the comment asks for.

    def write(self) -> list[Candidate]:
        drafts = self._model.run(self._drafts)
        candidates = []
        for rank, draft in enumerate(drafts):
            with suppress(Rejected, SyntaxError, ValueError):
                module = parsed(f"_ ={draft.text}" if self._request.lead else draft.text)
                if module.body:
                    self.name = self.name or new_target(module, self._visible)
                evidence = {"drafted": 1, "drafted_rank": math.log1p(rank)}
                if draft.is_cut_off and self._request.is_for_a_body:
                    continue  # Half of a body would look finished.
                if not draft.is_cut_off:
                    evidence |= self._model.run(partial(self._likelihood, draft))
                candidates.append(self.candidate(module, evidence))
        return candidates

    def candidate(self, module: ast.Module, evidence: dict[str, float]) -> Candidate:
        """Raises Rejected."""
        return candidate_of(module, evidence, self._request, self._definition_named)

    def judge(self, request: Request, checked: Sequence[Checked]) -> list[dict[str, float] | None]:
        """How likely each is. Those that it is worth reviewing stay, and the rest are dropped."""
        texts, evidence = list(map(self._as_it_would_write, checked)), [e.evidence for e in checked]
        new = [n for n, each in enumerate(evidence) if "likelihood" not in each]
        scored = self._model.run(partial(self._likelihoods, [texts[number] for number in new]))
        verdicts: dict[int, dict[str, float]] = {number: {} for number in range(len(checked))}
        verdicts.update(zip(new, scored, strict=True))
        kept = worth_reviewing([each | verdicts[number] for number, each in enumerate(evidence)])
        if self._prompt.comment:
            reviews = self._model.run(partial(self._reviews, [texts[number] for number in kept]))
            for number, review in zip(kept, reviews, strict=True):
                verdicts[number] |= review
        return [verdict if number in kept else None for number, verdict in verdicts.items()]

    def _drafts(self, loaded: Loaded) -> list[Draft]:
        reader, vocabulary, encoder = loaded
        lead, prompt = self._request.lead.strip(), self._prompt
        tokens = [*encoder.file(prompt), *encoder.request(prompt), CODE, *encoder.text(lead)]
        known = self._visible | BUILTINS | LIBRARIES.keys() | {*keyword.kwlist, *prompt.needed}
        steer = _to_the_lines_end if lead else _by_statement
        plan = Plan(_MOST_TOKENS, _BEAMS, _MARGIN, steer=steer, essence=partial(_essence, known))
        rules = grammar.expression("") if lead else grammar.answer()
        return search(reader, vocabulary, tokens, rules, plan)

    def _likelihoods(self, texts: Sequence[str], loaded: Loaded) -> list[dict[str, float]]:
        reader, _, encoder = loaded
        answers = [encoder.answer(text)[:_MOST_SCORED] for text in texts]
        reader.begin([*encoder.file(self._prompt), *encoder.request(self._prompt)])
        return [
            self._likelihood(Draft(text, False, tuple(tokens[1:]), tuple(scores)), loaded)
            for text, tokens, scores in zip(texts, answers, reader.scores(answers), strict=True)
        ]

    def _reviews(self, texts: Sequence[str], loaded: Loaded) -> list[dict[str, float]]:
        reader, _, encoder = loaded
        pairs = [encoder.review(text, self._prompt.comment) for text in texts]
        pairs = [(code[:-1][:_MOST_SCORED] + code[-1:], comment) for code, comment in pairs]
        reader.begin(encoder.file(self._prompt))
        found = reader.scores([code + comment for code, comment in pairs])
        return [
            {
                "unasked_likelihood": sum(scores[: -len(comment)]),
                "review": sum(scores[-len(comment) :]),
                "review_per_token": sum(scores[-len(comment) :]) / len(comment),
            }
            for (_, comment), scores in zip(pairs, found, strict=True)
        ]

    def _likelihood(self, draft: Draft, loaded: Loaded) -> dict[str, float]:
        """Without a new variable's name, for which there are always many choices."""
        found = _NEW_NAME.match(draft.text)
        name = range(*found.span(1)) if found and found[1] not in self._visible else range(0)
        scores, start = [], 0
        for token, score in zip(draft.tokens, draft.scores, strict=True):
            scores += [score] * (start not in name or token == END)
            start += len(loaded.vocabulary.bytes_of(token))
        return {
            "likelihood": sum(draft.scores),
            "value_likelihood": sum(scores),
            "worst_token": min(scores),
            "log_tokens": math.log(len(scores)),
        }

    def _as_it_would_write(self, entry: Checked) -> str:
        request = self._request
        lines = (
            respaced(line, request.style.indent_unit) for line in entry.finished.code.split("\n")
        )
        imports = [each for each in entry.finished.imports if each.startswith("from ")]
        if request.lead:
            return f"{request.lead.strip()} {entry.finished.code}"
        return "\n".join([*imports * (not entry.origin), *lines])


def _essence(known: set[str], text: str) -> Hashable:
    """Or the beams would be spent on other names for one value, and on the other quotes."""
    names: dict[str, int] = {}

    def numbered(match: re.Match[str]) -> str:
        if not match[1] or match[1] in known:
            return match[0]
        return f"<{names.setdefault(match[1], len(names))}>"

    return _NAME.sub(numbered, text).replace('"', "'")


def _by_statement(text: str, longer: str) -> Verdict:
    if _IDLE_LINE.search(longer):  # Printing the tree would drop or damage it.
        return Verdict(math.inf)
    is_outermost = text.endswith("\n") and longer[len(text) :][:1].isalpha()
    return Verdict(whole=text if is_outermost and _parses(text) else None)


def _to_the_lines_end(text: str, longer: str) -> Verdict:
    is_whole = "\n" in longer and _parses("_ =" + (value := longer.rpartition("\n")[0]))
    return Verdict(whole=value, stops=True) if is_whole else Verdict()


def _parses(text: str) -> bool:
    with suppress(SyntaxError, ValueError, RecursionError):
        return bool(parse_quietly(text).body)
    return False
