"""Where each value in a snippet comes from, as CodeBLEU defines it (Ren et al. 2020, section 3.3).

This is the metric's rough reading, not a sound analysis: attribute names and literals count as
values, there are no scopes, and `x += 1` does not read `x`.
"""

from collections import defaultdict
from itertools import count
from typing import NamedTuple

from tree_sitter import Node

from contextor.context.syntax import text_of


class Flow(NamedTuple):
    """Names are numbered in order of appearance, so renaming a variable changes nothing."""

    target: int
    is_computed: bool  # Assigned from its sources, rather than another mention of one.
    sources: tuple[int, ...]


def flows_in(root: Node) -> list[Flow]:
    graph = _Graph()
    try:
        graph.read(root)
    except RecursionError:  # A runaway answer earns nothing, but must not end a measurement.
        return []
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    flows = []
    for token in sorted(graph.source_names, key=lambda node: node.byte_range):
        if token in graph.linked:
            sources = tuple(numbers[name] for name in graph.source_names[token])
            flows.append(Flow(numbers[text_of(token)], token in graph.computed, sources))
    return flows


class _Graph:
    def __init__(self) -> None:
        self.source_names: dict[Node, list[str]] = {}
        self.linked: set[Node] = set()  # Tokens that have a source or are one.
        self.computed: set[Node] = set()
        self._origins: dict[str, set[Node]] = {}  # Where each name may last have been set.

    def read(self, node: Node) -> None:
        field = node.child_by_field_name
        left, right = field("left"), field("right")
        match node.type:
            case _ if _is_token(node):
                for token in _values(node):
                    self._mention(token)
            case "default_parameter" if (name := field("name")) and (value := field("value")):
                self.read(value)
                for token in _values(name):
                    for source in _values(value):
                        self._link(token, [text_of(source)], {source})
                    self._origins[text_of(token)] = {token}
            case "assignment" | "augmented_assignment":
                if left and right:  # A bare annotation has no value.
                    self._assign(_pairs(left, right))
            case "for_in_clause" if left:
                self._assign([(left, node.children[-1])])
            case "for_statement" if left and right:
                for _ in range(2):  # The second pass sees what the first one set.
                    self._assign(_pairs(left, right))
                    self._read_all([c for c in node.children if c.type in ("block", "else_clause")])
            case "while_statement":
                self._read_all(node.children * 2)
            case "if_statement":
                self._branch(node)
            case _:  # A comprehension binds its variables before the element that uses them.
                self._read_all(sorted(node.children, key=lambda c: c.type != "for_in_clause"))

    def _read_all(self, nodes: list[Node]) -> None:
        for node in nodes:
            self.read(node)

    def _mention(self, token: Node) -> None:
        name = text_of(token)
        origins = self._origins.get(name, set())
        self._link(token, [name] if origins else [], origins)
        if not origins and token.type == "identifier":
            self._origins[name] = {token}

    def _assign(self, pairs: list[tuple[Node, Node]]) -> None:
        self._read_all([value for _, value in pairs])
        for target, value in pairs:
            sources = _values(value)
            for token in _values(target):
                self._link(token, [text_of(source) for source in sources], set(sources))
                self.computed.add(token)
                self._origins[text_of(token)] = {token}

    def _branch(self, statement: Node) -> None:
        others = statement.children_by_field_name("alternative")
        branches = [[c for c in statement.children if c not in others], *([c] for c in others)]
        if all(other.type != "else_clause" for other in others):
            branches.append([])
        before = self._origins
        after: dict[str, set[Node]] = {}
        for branch in branches:
            self._origins = dict(before)
            self._read_all(branch)
            for name, origins in self._origins.items():
                after.setdefault(name, set()).update(origins)
        self._origins = after

    def _link(self, token: Node, names: list[str], sources: set[Node]) -> None:
        if token in self.source_names:  # Reached again, as in a loop: each name counts once.
            names = list(dict.fromkeys(self.source_names[token] + names))
        self.source_names[token] = names
        if sources:
            self.linked |= {token, *sources}


def _is_token(node: Node) -> bool:
    return node.type == "string" or not node.child_count


def _values(node: Node) -> list[Node]:
    """Names and literals. A keyword or a punctuation mark has its own text for a type."""
    if _is_token(node):
        return [] if node.type in (text_of(node), "comment") else [node]
    return [token for child in node.children for token in _values(child)]


def _pairs(target: Node, value: Node) -> list[tuple[Node, Node]]:
    """Any two sides of the same width pair off, whether or not they are tuples."""
    targets, values = (
        [] if _is_token(side) else [child for child in side.children if child.type != ","]
        for side in (target, value)
    )
    if targets and len(targets) == len(values):
        return list(zip(targets, values, strict=True))
    return [(target, value)]
