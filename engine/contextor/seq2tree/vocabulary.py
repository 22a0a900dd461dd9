"""Number the actions that a model can take without copying."""

from collections.abc import Iterable

from contextor.grammar.asdl import Grammar
from contextor.grammar.tokens import Token
from contextor.grammar.transitions import REDUCE, Action

# Training targets for tokens that can be neither generated nor copied. They take probability from
# guesses, and the search never writes them.
UNKNOWN = {
    "name": Token("name", "contextor_unknown"),
    "string": Token("string", "contextor_unknown"),
    "code": Token("code", "987654321.123"),
}


class Vocabulary:
    def __init__(self, grammar: Grammar, tokens: Iterable[Token]) -> None:
        self.grammar = grammar
        self.tokens = list(dict.fromkeys([*UNKNOWN.values(), *tokens]))
        self.actions: list[Action] = [REDUCE, *grammar.productions.values(), *self.tokens]
        self.first_token = len(self.actions) - len(self.tokens)
        self.ids = {action: index for index, action in enumerate(self.actions)}

    def __len__(self) -> int:
        return len(self.actions)
