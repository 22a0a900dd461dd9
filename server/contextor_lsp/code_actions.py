"""Quick fixes on a comment or an empty function, each of which inserts one suggestion under it.

# length of parcels$0      →      # length of parcels
                                  parcel_count = len(parcels)
"""

from lsprotocol import types
from pygls.workspace import TextDocument

from contextor.candidate import Suggestion
from contextor.context.comment import comment_at, is_in_a_string
from contextor.context.empty_function import empty_function_at
from contextor.context.lines import plain_lines
from contextor.context.request import is_within_limits
from contextor_lsp.edits import fingerprint, has_versioned_edits, workspace_edit
from contextor_lsp.labels import one_line
from contextor_lsp.state import ContextorServer

_KIND = types.CodeActionKind.QuickFix
OPTIONS = types.CodeActionOptions(code_action_kinds=[_KIND], resolve_provider=True)


async def code_actions(
    ls: ContextorServer, params: types.CodeActionParams
) -> list[types.CodeAction]:
    line, only = params.range.start.line, params.context.only
    document = ls.open_document(params.text_document.uri)
    if not document or (only and not {_KIND, ""} & set(only)):
        return []
    lines = plain_lines(document.source)
    comment = comment_at(lines, line)
    function = empty_function_at(lines, line) if ls.writes_bodies and not comment else None
    if not (comment or function):
        return []
    if params.context.trigger_kind != types.CodeActionTriggerKind.Automatic:
        found = await ls.suggestions(document, line, "action")
        return [_action(ls, document, line, suggestion) for suggestion in found]
    # Editors ask on every cursor move, to decide whether to show a light bulb.
    if (remembered := ls.remembered(document, line)) is not None:
        return [_action(ls, document, line, suggestion) for suggestion in remembered]
    if not _can_resolve(ls):
        return []
    if function:
        return [_unresolved(f"Write the body of {function.name}", document, line, None)]
    if not comment or not is_within_limits(document.source, lines, comment):
        return []
    title = "Write the code for this comment"
    return [] if is_in_a_string(lines, line) else [_unresolved(title, document, line, None)]


async def resolve(ls: ContextorServer, action: types.CodeAction) -> types.CodeAction:
    if action.edit or not isinstance(action.data, dict):
        return action
    document, line = ls.open_document(action.data["uri"]), action.data["line"]
    chosen = action.data.get("chosen")
    if document and fingerprint(document, line) == action.data["fingerprint"]:
        for found in await ls.suggestions(document, line, "action"):
            if chosen in (None, [*found.imports, found.code]):
                action.edit = workspace_edit(ls, document, found.insertions)
                return action
        if not chosen:
            ls.tell("no suggestion here", types.MessageType.Info)
            return action
    ls.tell("the file has changed since that action was offered; ask again")
    return action


def _action(
    ls: ContextorServer, document: TextDocument, line: int, found: Suggestion
) -> types.CodeAction:
    title = one_line(found.code) + (f"  ({found.origin.label})" if found.origin else "")
    if _can_resolve(ls) and not has_versioned_edits(ls):  # It couldn't refuse a stale edit itself.
        return _unresolved(title, document, line, [*found.imports, found.code])
    return types.CodeAction(title, kind=_KIND, edit=workspace_edit(ls, document, found.insertions))


def _unresolved(
    title: str, document: TextDocument, line: int, chosen: list[str] | None
) -> types.CodeAction:
    place = {"uri": document.uri, "line": line, "fingerprint": fingerprint(document, line)}
    return types.CodeAction(title, kind=_KIND, data=place | ({"chosen": chosen} if chosen else {}))


def _can_resolve(ls: ContextorServer) -> bool:
    properties = ls.client_has("text_document.code_action.resolve_support.properties")
    return isinstance(properties, list | tuple) and "edit" in properties
