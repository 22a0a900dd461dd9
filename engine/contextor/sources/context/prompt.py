"""What the context model reads. Serving and training both build it here.

    <|below|> the next lines   <|above|> imports, headers, the nearest lines, the comment's indent
    <|related|> statements, definitions and needed names   <|ask|> the comment   <|code|>

What stays the same while a comment is typed comes first, so that its keys and values are kept.
"""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from tokenizers import Tokenizer

from contextor.document.definitions import definitions_for
from contextor.document.needs import needed_names
from contextor.document.page import INDENT, Page
from contextor.index.related import Found, Project, Query, related
from contextor.index.statements import code_before
from contextor.retrieval.terms import text_terms

END, BELOW, ABOVE, RELATED, ASK, CODE = 0, 3, 4, 5, 6, 7
# In tokens. A file of emoji or of another script takes several for each character.
_MOST_BELOW, _MOST_ABOVE, _MOST_RELATED, _MOST_ASKED = 150, 800, 400, 150
_LONGEST_DOCSTRING = 400


class Sizes(NamedTuple):
    """In characters, but for the count of statements."""

    whole: int = 2400  # A file that is no longer down to the comment is shown from its top.
    above: int = 900
    below: int = 250
    definitions: int = 400
    statements: int = 4


class Site(NamedTuple):
    page: Page
    gap: range  # The lines that the code is to stand in for, from the comment's first.
    holders: Sequence[ast.stmt]  # The statements around them, the outermost first.
    level: int  # Of indentation.
    comment: str
    path: str = ""
    is_for_a_body: bool = False  # The comment is its function's docstring.


class Prompt(NamedTuple):
    above: str
    below: str
    related: str
    comment: str  # Empty asks for a function's body.
    needed: Sequence[str] = ()
    found: Sequence[Found] = ()  # The project's statements, the best first.


def build_prompt(site: Site, project: Project, sizes: Sizes, meant: Sequence[str] = ()) -> Prompt:
    """`meant` are signatures that were found by their meaning."""
    page, gap, holders = site.page, site.gap, site.holders
    if site.is_for_a_body:
        page = page.with_docstring(holders[-1], site.comment, _LONGEST_DOCSTRING)
    above, first = page.above(gap.start, holders, sizes.whole)
    if first:
        above, first = page.above(gap.start, holders, sizes.above)
    below, end = page.below(gap.stop, sizes.below)
    needed, shown = needed_names(page.module, holders, gap), range(first, end)
    found = []
    if sizes.statements:
        own = [statement for statement in project.own if statement.line not in shown]
        found = related(query_of(site, above + below, needed), own, project.shelves)
    terms = text_terms(site.comment)
    definitions = definitions_for(terms, page, holders, shown, gap.start, sizes.definitions)
    texts = [each.statement.text for each in reversed(found[: sizes.statements])]
    headers = {text.partition("(")[0] for text in texts}
    texts += [text for text in meant if text.partition("(")[0] not in headers]
    texts = [text for text in texts if text not in definitions] + definitions
    texts += [f"# used below: {', '.join(needed)}"] * bool(needed)
    comment = "" if site.is_for_a_body else site.comment
    return Prompt(above + INDENT * site.level, below, "\n".join(texts), comment, needed, found)


def query_of(site: Site, shown: str, needed: Sequence[str]) -> Query:
    functions = (s for s in site.holders if isinstance(s, ast.FunctionDef | ast.AsyncFunctionDef))
    function = ["", *(each.name for each in functions)][-1]
    before = code_before(site.page.lines, site.gap.start)
    return Query(site.comment, before, function, shown, needed, site.path)


class Encoder:
    def __init__(self, tokenizer: str) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.encode_special_tokens = True  # A mark in a user's text is only text.

    def text(self, text: str) -> list[int]:
        printable = text.encode("utf-8", "replace").decode()
        return list(self._tokenizer.encode(printable, add_special_tokens=False).ids)

    def file(self, prompt: Prompt) -> list[int]:
        """What both `request` and `review` follow."""
        below, above = self.text(prompt.below), self.text(prompt.above)
        return [BELOW, *below[:_MOST_BELOW], ABOVE, *above[-_MOST_ABOVE:]]

    def request(self, prompt: Prompt) -> list[int]:
        """`answer` follows it."""
        related, comment = self.text(prompt.related), self.text(prompt.comment)
        return [RELATED, *related[-_MOST_RELATED:], ASK, *comment[:_MOST_ASKED]]

    def answer(self, code: str) -> list[int]:
        return [CODE, *self.text(code), END]

    def review(self, code: str, comment: str) -> tuple[list[int], list[int]]:
        """The other way round: how likely the code is unasked, and the comment once it is there.

        Code that leaves out a clause is likely enough, but makes the comment unlikely.
        """
        return [CODE, *self.text(code), ASK], [*self.text(comment)[:_MOST_ASKED], END]
