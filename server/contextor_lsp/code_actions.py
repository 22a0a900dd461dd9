"""Quick fixes on a comment line, each of which inserts one suggestion under it.

# length of parcels$0      →      # length of parcels
                                  parcel_count = len(parcels)
"""

import asyncio

from lsprotocol import types
from pygls.workspace import TextDocument

from contextor.candidate import Suggestion
from contextor.context.comment import comment_at
from contextor.context.lines import plain_lines
from contextor.context.request import read
from contextor.errors import ContextorError
from contextor_lsp.edits import fingerprint, workspace_edit
from contextor_lsp.state import ContextorServer

_KIND = types.CodeActionKind.QuickFix
OPTIONS = types.CodeActionOptions(code_action_kinds=[_KIND], resolve_provider=True)


async def code_actions(
    ls: ContextorServer, params: types.CodeActionParams
) -> list[types.CodeAction]:
    uri, line, only = params.text_document.uri, params.range.start.line, params.context.only
    document = ls.open_document(uri)
    if not document or (only and not {_KIND, ""} & set(only)):
        return []
    text = document.source
    if not comment_at(plain_lines(text), line):
        return []
    if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        return await _without_the_model(ls, document, line)
    suggestions = await _suggestions(ls, document, line)
    return [_action(ls, document, suggestion) for suggestion in suggestions]


async def resolve(ls: ContextorServer, action: types.CodeAction) -> types.CodeAction:
    if action.edit or not isinstance(action.data, dict):
        return action
    document, line = ls.open_document(action.data["uri"]), action.data["line"]
    if not document or fingerprint(document, line) != action.data["fingerprint"]:
        ls.tell("the file has changed since that action was offered; ask again")
    elif suggestions := await _suggestions(ls, document, line):
        action.edit = workspace_edit(ls, document, suggestions[0].insertions)
    else:
        ls.tell("no suggestion for this comment", types.MessageType.Info)
    return action


async def _suggestions(ls: ContextorServer, document: TextDocument, line: int) -> list[Suggestion]:
    text = document.source
    try:
        suggestions = await ls.suggester.answer(ls.question(document.uri, text, line))
    except ContextorError as error:
        ls.tell(str(error))
        return []
    # The user may have typed while the model worked.
    return suggestions if document.source == text else []


async def _without_the_model(
    ls: ContextorServer, document: TextDocument, line: int
) -> list[types.CodeAction]:
    """Editors ask on every cursor move, to decide whether to show a light bulb."""
    remembered = ls.suggester.remembered(ls.question(document.uri, document.source, line))
    if remembered is not None:
        return [_action(ls, document, suggestion) for suggestion in remembered]
    resolvable = ls.client_has("text_document.code_action.resolve_support.properties")
    if not isinstance(resolvable, list | tuple) or "edit" not in resolvable:
        return []
    data = {"uri": document.uri, "line": line, "fingerprint": fingerprint(document, line)}
    try:
        request = await asyncio.to_thread(read, document.source, line)
    except ContextorError:
        return []  # A limit is worth a message only when the user has asked.
    action = types.CodeAction("Write the code for this comment", kind=_KIND, data=data)
    return [action] if request else []


def _action(ls: ContextorServer, document: TextDocument, found: Suggestion) -> types.CodeAction:
    title = " ⏎ ".join(line.strip() for line in found.code.split("\n"))  # Menus show one line.
    return types.CodeAction(title, kind=_KIND, edit=workspace_edit(ls, document, found.insertions))
