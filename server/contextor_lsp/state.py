"""The state that the features share: the documents, the settings and the engine."""

import asyncio
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from contextor.context.lines import lines_with_endings
from contextor_lsp.settings import Settings, target_version
from contextor_lsp.suggester import Question, Suggester

# pygls also splits at form feeds and U+2028, where editors don't, and then misplaces their edits.
TextDocument.lines = property(lambda document: lines_with_endings(document.source))  # type: ignore[assignment,method-assign]


class ContextorServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__("contextor", version("contextor-lsp"))
        self.settings = Settings()
        self.suggester = Suggester()
        self._complaint = ""

    def configure(self, values: object) -> None:
        self.settings, complaint = self.settings.updated(values)
        if complaint and complaint != self._complaint:
            self.tell(complaint)
        self._complaint = complaint
        loop = asyncio.get_running_loop()

        def warn(message: str) -> None:
            loop.call_soon_threadsafe(self.tell, message)

        def fail(message: str) -> None:
            loop.call_soon_threadsafe(self.tell, message, types.MessageType.Error)

        self.suggester.load(self.settings.model, self.settings.device, warn, fail)

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        line = " ".join(["Contextor:", *message.split()])
        self.window_show_message(types.ShowMessageParams(kind, line))

    def open_document(self, uri: str) -> TextDocument | None:
        """Only what the editor has opened: pygls would read any other address from disk."""
        document = self.workspace.get_text_document(uri)
        return None if document.version is None else document

    def question(self, uri: str, text: str, line: int) -> Question:
        folders = [f.uri for f in self.workspace.folders.values() if uri.startswith(f.uri)]
        folder = to_fs_path(max(folders, key=len)) if folders else self.workspace.root_path
        target = target_version(self.settings.target_python, Path(folder) if folder else None)
        sources = frozenset(self.settings.sources)
        return Question(text, line, self.settings.max_suggestions, target, sources)

    def client_has(self, path: str) -> object:
        """A capability by its dotted path, or None."""
        found: object = self.client_capabilities
        for name in path.split("."):
            found = getattr(found, name, None)
        return found
