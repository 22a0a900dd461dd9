"""`contextor serve`: register the features and speak LSP on standard input and output."""

import os
import sys
from collections.abc import Mapping

from lsprotocol import types

from contextor_lsp import code_actions, ghost_text
from contextor_lsp.settings import SECTION
from contextor_lsp.state import ContextorServer


def serve() -> None:
    # From here on, anything that a library prints goes to the log and not into the protocol.
    protocol = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    server = ContextorServer()
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(_reconfigure)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, code_actions.OPTIONS)(code_actions.code_actions)
    server.feature(types.CODE_ACTION_RESOLVE)(code_actions.resolve)
    server.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())(
        ghost_text.inline_completions
    )
    server.command(ghost_text.ADD_IMPORTS)(ghost_text.add_imports)
    server.start_io(stdout=protocol)
    sys.stderr.flush()
    os._exit(0)  # A normal exit would wait for a model that is still loading.


def _initialize(ls: ContextorServer, params: types.InitializeParams) -> None:
    ls.configure(params.initialization_options)


async def _reconfigure(ls: ContextorServer, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, Mapping) and SECTION in params.settings:
        ls.configure(params.settings[SECTION])
    elif ls.client_has("workspace.configuration"):
        asked = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        ls.configure((await ls.workspace_configuration_async(asked))[0])
