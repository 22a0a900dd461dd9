"""Inline completion on the line under a comment, empty or begun.

    # length of parcels      →      # length of parcels
    n = $0                          n = len(parcels)

An inline item can change only its own line, so a command adds the imports once it is accepted.
"""

from lsprotocol import types
from pygls.workspace import TextDocument

from contextor.candidate import Suggestion
from contextor.context.comment import comment_at
from contextor.context.lines import Insertion, indent_of, plain_lines
from contextor.context.request import is_begun
from contextor.errors import ContextorError
from contextor_lsp.edits import client_position, fingerprint, workspace_edit
from contextor_lsp.state import ContextorServer

ADD_IMPORTS = "contextor.addImports"


async def inline_completions(
    ls: ContextorServer, params: types.InlineCompletionParams
) -> list[types.InlineCompletionItem]:
    document, line = ls.open_document(params.text_document.uri), params.position.line
    is_automatic = params.context.trigger_kind == types.InlineCompletionTriggerKind.Automatic
    if not document or (is_automatic and not ls.settings.ghost_text):
        return []
    text = document.source
    lines = plain_lines(text)
    comment = comment_at(lines, line - 1) if line < len(lines) else None
    if not comment or comment.last_line != line - 1:
        return []
    typed = lines[line]
    if params.position.character < client_position(document, line, len(typed.rstrip())).character:
        return []
    # Whatever else the user has typed may be the start of the suggestion, so ask without it.
    asked = list(document.lines)
    asked[line] = asked[line] if is_begun(typed) else asked[line].removeprefix(typed)
    try:
        found = await ls.suggester.answer(ls.question(document.uri, "".join(asked), line - 1))
    except ContextorError as error:
        if not is_automatic:
            ls.tell(str(error))
        return []
    if document.source != text:
        return []
    if is_automatic:
        found = [best for best in found[:1] if best.is_confident]
    return [item for suggestion in found if (item := _item(ls, document, line, typed, suggestion))]


async def add_imports(
    ls: ContextorServer,
    uri: str,
    comment_line: int,
    expected: str,
    line: int,
    column: int,
    text: str,
) -> None:
    document = ls.open_document(uri)
    if document and fingerprint(document, comment_line) == expected:
        edit = workspace_edit(ls, document, [Insertion(line, column, text)])
        result = await ls.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit))
        if result.applied:
            return
    ls.tell(f"the file changed, so this was not added: {text}")


def _item(
    ls: ContextorServer, document: TextDocument, line: int, typed: str, found: Suggestion
) -> types.InlineCompletionItem | None:
    insertion = found.code_insertion
    whole = typed + insertion.text if is_begun(typed) else insertion.text.lstrip("\r\n")
    if typed.strip() and (not whole.startswith(typed) or whole == typed):
        return None
    # On an empty line, white space that doesn't fit the block is replaced.
    kept = typed if is_begun(typed) else indent_of(typed)
    start = max(end for end in range(len(kept) + 1) if whole.startswith(kept[:end]))
    ends = (client_position(document, line, column) for column in (start, len(typed)))
    item = types.InlineCompletionItem(whole[start:], range=types.Range(*ends))
    if found.import_insertion:
        if not ls.client_has("workspace.apply_edit"):
            return None
        guard = [document.uri, line - 1, fingerprint(document, line - 1)]
        item.command = types.Command(
            "Add imports", ADD_IMPORTS, arguments=[*guard, *found.import_insertion]
        )
    return item
