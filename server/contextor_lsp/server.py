"""`contextor serve`: register the features and speak LSP on standard input and output."""

import asyncio
import os
import sys
from collections.abc import Mapping

from lsprotocol import types

from contextor_lsp import code_actions, completion, file_events, ghost_text, listing
from contextor_lsp.parent import exit_with
from contextor_lsp.settings import SECTION
from contextor_lsp.state import ContextorServer


def serve() -> None:
    # From here on, anything that a library prints goes to the log and not into the protocol.
    protocol = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.setswitchinterval(0.001)  # So that the event loop answers while the engine works.
    # Torch's threads wait for each other by spinning, which starves one that shares its core.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    server = ContextorServer()
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(_reconfigure)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, code_actions.OPTIONS)(code_actions.code_actions)
    server.feature(types.CODE_ACTION_RESOLVE)(code_actions.resolve)
    server.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())(
        ghost_text.inline_completions
    )
    server.feature(types.INITIALIZED)(_initialized)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(file_events.folders_changed)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(file_events.changed_on_disk)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(file_events.opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(file_events.edited)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(file_events.saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(file_events.closed)
    server.feature(listing.SUGGESTIONS)(listing.list_suggestions)
    server.command(ghost_text.ADD_IMPORTS)(ghost_text.add_imports)
    server.start_io(stdout=protocol)
    sys.stderr.flush()
    os._exit(0)  # A normal exit would wait for a model that is still loading.


def _initialize(ls: ContextorServer, params: types.InitializeParams) -> None:
    exit_with(params.process_id)
    ls.editor = params.client_info.name if params.client_info else ""
    if ls.client_has("text_document.inline_completion") is None:
        ls.feature(types.TEXT_DOCUMENT_COMPLETION, completion.OPTIONS)(completion.completions)
    # After the answer, which the import of torch would otherwise hold up.
    asyncio.get_running_loop().call_soon(ls.configure, params.initialization_options)


async def _initialized(ls: ContextorServer, _: types.InitializedParams) -> None:
    ls.status.begin()
    await file_events.watch(ls)


async def _reconfigure(ls: ContextorServer, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, Mapping) and SECTION in params.settings:
        ls.configure(params.settings[SECTION])
    elif ls.client_has("workspace.configuration"):
        asked = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        ls.configure((await ls.workspace_configuration_async(asked))[0])
