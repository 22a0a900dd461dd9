"""The last check: turn code into insertions, and pass them only if the edited file compiles."""

from collections.abc import Sequence

from contextor.checks.imports import import_insertion
from contextor.checks.printing import indented
from contextor.checks.rejection import Rejected
from contextor.context.compiling import compiles
from contextor.context.lines import BOM, Insertion, lines_with_endings, with_insertions
from contextor.context.request import Request


def pass_gate(
    request: Request, code: str, imports: Sequence[str]
) -> tuple[Insertion, Insertion | None]:
    """The insertions of the code and of its imports."""
    place, lead, newline = request.place, request.lead, request.style.newline
    line = request.comment.last_line
    if lead:
        new = code if lead.endswith(" ") else f" {code}"
        code_insertion, statement = Insertion(line + 1, len(lead), new), lead + new
    else:
        # At the comment's end, which is there even if the file has no final line end.
        end = len(lines_with_endings(request.text)[line].rstrip("\r\n"))
        statement = indented(code, place.indent, newline)
        code_insertion = Insertion(line, end, newline + statement)
    imports_insertion = import_insertion(request, imports)
    if place.is_repaired:
        edited = "\n".join([*place.lines[:line], statement, *place.lines[line + 1 :]])
    else:
        insertions = [code_insertion, *filter(None, [imports_insertion])]
        edited = with_insertions(request.text, insertions).removeprefix(BOM)
    if not compiles(edited):
        raise Rejected("the file would not compile")
    return code_insertion, imports_insertion
