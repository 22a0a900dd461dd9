"""Propose calls to the user's own functions, methods and classes.

# work out the postage for the parcel   →   delivery_cost(parcel), from shipping.py
"""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from contextor.calls.arguments import Arguments, Matcher
from contextor.calls.callees import Callee, callees_elsewhere, callees_in_file, crowding
from contextor.calls.parameters import Parameter, parameters_of
from contextor.calls.shapes import PLAIN, Shape, shapes_for
from contextor.calls.values import Value, values_for
from contextor.candidate import Candidate
from contextor.checks.item_names import ITEM
from contextor.context.linking import FILLERS
from contextor.context.request import Request
from contextor.grammar.permissions import Allow, Version
from contextor.retrieval.delivery import deliver, opening_verb
from contextor.retrieval.terms import definition_terms, word_terms
from contextor.sce.service import Sce
from contextor.workspace.search import WorkspaceSearch

_FILLINGS = 3
_BEHIND = 0.6  # The furthest that a filling's worth may be behind the best.
_BEHIND_IF_NEW, _WORST_TYPES = 0.4, -0.7  # For a module that the file does not use yet.
_LISTS = 2


class _Call(NamedTuple):
    function: str
    arguments: Arguments
    shape: Shape
    receiver: Value | None = None
    items: Value | None = None

    @property
    def worth(self) -> float:
        return self.arguments.worth + (self.receiver.belief if self.receiver else 0)


class OwnCode:
    def __init__(self, sce: Sce, search: WorkspaceSearch) -> None:
        self._sce, self._search = sce, search

    def propose(self, request: Request, target: Version | None) -> list[Candidate]:
        terms = {term for word in request.mentions.words for term in word_terms(word)} - FILLERS
        values = values_for(request.mentions, self._sce)
        callees = [
            *callees_in_file(request, terms, values, self._sce),
            *callees_elsewhere(request, terms, values, self._sce, self._search),
        ]
        candidates, crowded = [], crowding(request)
        for callee in callees:
            matcher = Matcher(callee.definition, request.mentions, self._sce)
            parameters = parameters_of(callee.definition) or []
            calls = list(_plain_calls(callee, parameters, values, matcher))
            calls += _calls_on_lists(callee, parameters, values, matcher, request.comment.text)
            best = max((call.worth for call in calls), default=0)
            shared = _callee_evidence(callee, callees, terms)
            if not callee.origin:
                shared["crowding"] = crowded * (1 - shared["name_in_comment"])
            shared["some_shape_asked"] = int(any(call.shape.is_asked for call in calls))
            summary = callee.definition.excerpt.summary
            line = summary and f"{callee.definition.name}: {summary}"
            for call in calls:
                if callee.is_in_new_module and not _is_promising(call, best):
                    continue
                with suppress(SyntaxError, ValueError):
                    module = ast.parse(_code(call, callee, request))
                    has_value = call.shape.has_value and callee.definition.result != "nothing"
                    if has_value and (verb := opening_verb(request.mentions)):
                        deliver(module, verb)
                        has_value = False
                    evidence = shared | _call_evidence(call) | {"filling_behind": best - call.worth}
                    candidates.append(
                        Candidate(module, evidence, callee.foreign, callee.origin, has_value, line)
                    )
        return candidates


def _plain_calls(
    callee: Callee, parameters: list[Parameter], values: Sequence[Value], matcher: Matcher
) -> Iterator[_Call]:
    calls, name = [], callee.definition.name
    singles = [receiver for receiver in callee.receivers if not receiver.may_be_many]
    for receiver in [None] if callee.path else singles:
        function = f"{receiver.code}.{name}" if receiver else callee.path
        own = (f"{receiver.code}.", f"{receiver.code}[") if receiver else ()
        others = [v for v in values if v is not receiver and not v.code.startswith(own)]
        fillings = matcher.fillings(parameters, others)
        calls += [_Call(function, each, Shape(PLAIN, False), receiver) for each in fillings]
    calls.sort(key=lambda call: -call.worth)
    yield from (call for call in calls[:_FILLINGS] if call.worth >= calls[0].worth - _BEHIND)
    for call in calls[:1]:
        flagged = sorted(matcher.with_flags(parameters, call.arguments), key=lambda a: -a.flag_fit)
        yield from (call._replace(arguments=arguments) for arguments in flagged[:2])


def _calls_on_lists(
    callee: Callee,
    parameters: list[Parameter],
    values: Sequence[Value],
    matcher: Matcher,
    comment: str,
) -> Iterator[_Call]:
    if any(value.code == ITEM and value.positions for value in values):
        return
    lists = sorted((v for v in values if v.may_be_many), key=lambda value: -value.belief)[:_LISTS]
    calls = []
    for items in lists:
        item = items.item(ITEM)
        others = [value for value in values if value is not items and value.code != ITEM]
        if any(items is receiver for receiver in callee.receivers):
            on_each = callee._replace(receivers=[item])
            found = list(_plain_calls(on_each, parameters, others, matcher))
        else:
            found = list(_plain_calls(callee, parameters, [item, *others], matcher))
            found = [c for c in found if any(a.value.code == ITEM for a in c.arguments.chosen)]
        calls += [call._replace(items=items) for call in found[:1]]
    for call in sorted(calls, key=lambda call: -call.worth)[:1]:
        yield from (call._replace(shape=s) for s in shapes_for(comment, callee.definition.result))


def _is_promising(call: _Call, best: float) -> bool:
    types_fit = sum(argument.type_fit for argument in call.arguments.chosen) >= _WORST_TYPES
    return types_fit and (call.shape.is_asked or best - call.worth <= _BEHIND_IF_NEW)


def _code(call: _Call, callee: Callee, request: Request) -> str:
    code = call.function + f"({call.arguments.code})" * (not callee.definition.is_property)
    if callee.definition.is_async:
        code = f"await {code}" if Allow.AWAIT in request.place.allow else f"asyncio.run({code})"
    key = call.function if code == f"{call.function}({ITEM})" else f"lambda {ITEM}: {code}"
    return call.shape.template.format(call=code, key=key, items=call.items and call.items.code)


def _callee_evidence(
    callee: Callee, callees: Sequence[Callee], terms: set[str]
) -> dict[str, float]:
    name, rest = definition_terms(callee.definition)
    name = [term for term in name if term not in FILLERS] or name
    is_elsewhere, is_new = callee.origin is not None, callee.is_in_new_module
    return {
        "called": 1,
        "definition_similarity": callee.similarity,
        "definition_behind": max(other.similarity for other in callees) - callee.similarity,
        "name_in_comment": sum(term in terms for term in name) / max(len(name), 1),
        "comment_in_definition": len(terms.intersection([*name, *rest])) / max(len(terms), 1),
        "constructs": int(callee.definition.result == "instance"),
        "elsewhere": int(is_elsewhere),
        "new_module": int(is_new),
        "new_module_similarity": is_new * callee.similarity,
    }


def _call_evidence(call: _Call) -> dict[str, float]:
    chosen = call.arguments.chosen
    beliefs = [a.value.belief for a in chosen] + [r.belief for r in [call.receiver] if r]
    return {
        "argument_names": sum(a.name_fit for a in chosen) / max(len(chosen), 1),
        "argument_types": sum(a.type_fit for a in chosen),
        "argument_doubt": sum(1 - belief for belief in beliefs),
        "optional_arguments": sum(bool(a.parameter.default) for a in chosen),
        "argument_disorder": call.arguments.disorder,
        "flags": int(bool(call.arguments.flag)),
        "flag_fit": call.arguments.flag_fit,
        "on_each": int(call.items is not None),
        "shape_asked": int(call.shape.is_asked),
    }
