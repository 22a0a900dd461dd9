"""Evidence from the embedding model: how near code, and what it calls, is to the comment."""

import ast
from collections.abc import Iterator, Mapping, Sequence

from contextor.calls.values import content_words
from contextor.candidate import Checked
from contextor.checks.names import free_names
from contextor.context.callables import Excerpt, definition_of
from contextor.context.request import Request
from contextor.context.symbols import UNKNOWN, Symbol
from contextor.context.words import name_words
from contextor.sce.service import Sce


class MeaningJudge:
    stage = "SCE"

    def __init__(self, sce: Sce) -> None:
        self._sce = sce

    def judge(self, request: Request, checked: Sequence[Checked]) -> list[dict[str, float]]:
        """Nothing for one that it has read already."""
        verdicts = iter(self._verdicts(request, [e for e in checked if _is_new(e)]))
        return [next(verdicts) if _is_new(entry) else {} for entry in checked]

    def _verdicts(self, request: Request, checked: Sequence[Checked]) -> list[dict[str, float]]:
        sce, mentions = self._sce, request.mentions
        comment, words = sce.comment(request.comment.text).vector, content_words(mentions).values()
        symbols = {symbol.name: symbol for symbol in mentions.symbols}
        unmentioned = symbols.keys() - {m.symbol.name for m in mentions.of_symbols.values()}
        modules = [entry.finished.proposed for entry in checked]
        similarities = sce.codes(list(map(ast.unparse, modules))) @ comment
        found = []
        for entry, module, similarity in zip(checked, modules, similarities.tolist(), strict=True):
            names = sorted({name.id for name in free_names(module)} & unmentioned)
            variables = (name for name in names if not symbols[name].definition)
            evidence = {
                "similarity": similarity,
                # For a variable that the comment doesn't name: `radius` in "area of the circle".
                "name_affinity": sum(sce.affinity(name_words(name), words) for name in variables),
            }
            if "called" not in entry.evidence and (used := [*_definitions_used(module, symbols)]):
                evidence["uses_definition"] = 1
                evidence["used_similarity"] = float((sce.definitions(used) @ comment).max())
            found.append(evidence)
        return found


def _is_new(entry: Checked) -> bool:
    return "similarity" not in entry.evidence


def _definitions_used(module: ast.Module, symbols: Mapping[str, Symbol]) -> Iterator[Excerpt]:
    for node in ast.walk(module):
        if isinstance(node, ast.Name | ast.Attribute):
            path = ast.unparse(node)
            owner, _, name = path.rpartition(".")
            symbol = symbols.get(path) or symbols.get(owner, UNKNOWN).member(name)
            if symbol.definition:
                yield definition_of(symbol.definition).excerpt
