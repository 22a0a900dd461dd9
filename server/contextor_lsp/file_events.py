"""Pass on to the index what happens to the workspace's folders and files."""

from lsprotocol import types

from contextor_lsp.state import ContextorServer, path_of

_WATCHED = ("**/*.py", "**/.gitignore")


async def watch(ls: ContextorServer) -> None:
    if ls.client_has("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [types.FileSystemWatcher(pattern) for pattern in _WATCHED]
        registration = types.Registration(
            "contextor-files",
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            types.DidChangeWatchedFilesRegistrationOptions(watchers),
        )
        await ls.client_register_capability_async(types.RegistrationParams([registration]))


def folders_changed(ls: ContextorServer, _: types.DidChangeWorkspaceFoldersParams) -> None:
    ls.index_folders()


def changed_on_disk(ls: ContextorServer, params: types.DidChangeWatchedFilesParams) -> None:
    paths = list(filter(None, (path_of(change.uri) for change in params.changes)))
    ls.indexing.tell(lambda workspace: workspace.changed_on_disk(paths))


def opened(ls: ContextorServer, params: types.DidOpenTextDocumentParams) -> None:
    ls.index_document(params.text_document.uri)


def saved(ls: ContextorServer, params: types.DidSaveTextDocumentParams) -> None:
    ls.index_document(params.text_document.uri)


def edited(ls: ContextorServer, params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.anticipation.edited(params)
    if (path := path_of(uri)) and (document := ls.open_document(uri)):
        text = document.source
        ls.indexing.tell(lambda workspace: workspace.edited(path, text))


def closed(ls: ContextorServer, params: types.DidCloseTextDocumentParams) -> None:
    if path := path_of(params.text_document.uri):
        ls.indexing.tell(lambda workspace: workspace.closed(path))
