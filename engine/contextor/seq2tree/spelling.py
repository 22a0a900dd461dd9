"""Write a target's leaves with the tokens that its source offers for copying."""

import ast
import re
from collections.abc import Container

from contextor.grammar.from_ast import Spelling
from contextor.grammar.tokens import Token
from contextor.seq2tree.source import Source

_MOST_PIECES = 8
_CAN_BE_QUOTED = (ast.List, ast.Tuple, ast.Dict, ast.Set, ast.Call, ast.BinOp, ast.Subscript)


class SourceSpelling(Spelling):
    def __init__(self, source: Source, vocabulary: Container[object]) -> None:
        self._vocabulary = vocabulary
        self.offered = {t for item in (*source.comment, *source.scope) for t in item.copies}
        self._has_code = any("code" in item.tags for item in source.comment)
        self._literals = [
            token.text
            for item in source.comment
            if "string" in item.tags or "number" in item.tags
            for token in item.copies
            if token.kind == "string" and token.text
        ]

    def shortcut(self, node: ast.expr) -> Token | None:
        if isinstance(node, ast.Attribute):
            token = Token("name", ast.unparse(node))
        elif self._has_code and isinstance(node, _CAN_BE_QUOTED):
            token = Token("code", ast.unparse(node))
        else:
            return None
        return token if token in self.offered else None

    def pieces(self, text: str) -> list[str]:
        if Token("string", text) in self.offered or not text:
            return [text]
        # A lone mark that the comment quotes is usually a coincidence inside a longer string.
        inside = [s for s in self._literals if s in text and (text.count(s) == 1 or s.isalnum())]
        choice = "|".join(
            rf"(?<![^\W_]){re.escape(s)}(?!\d)" if s.isalnum() else re.escape(s)
            for s in sorted(inside, key=len, reverse=True)
        )
        parts = filter(None, re.split(f"({choice})", text)) if inside else [text]
        pieces = [piece for part in parts for piece in self._known_pieces(part)]
        return pieces if len(pieces) <= _MOST_PIECES else [text]

    def _known_pieces(self, text: str) -> list[str]:
        if self._is_known(text):
            return [text]
        pieces = re.findall(r"\\.|%\w|\w+|.", text, re.DOTALL)
        return pieces if all(map(self._is_known, pieces)) else [text]

    def _is_known(self, text: str) -> bool:
        return Token("string", text) in self.offered or Token("string", text) in self._vocabulary
