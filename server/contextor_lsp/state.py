"""The state that the features share: the documents, the settings and the engine."""

import asyncio
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from contextor.candidate import Suggestion
from contextor.context.lines import lines_with_endings
from contextor.errors import ContextorError
from contextor_lsp import __version__
from contextor_lsp.anticipation import Anticipation
from contextor_lsp.indexing import Indexing
from contextor_lsp.notebooks import SYNC, joined
from contextor_lsp.progress import Progress
from contextor_lsp.settings import Settings, target_version
from contextor_lsp.status import STATUS, Status
from contextor_lsp.suggester import Models, Question, Suggester

# pygls also splits at form feeds and U+2028, where editors don't, and then misplaces their edits.
TextDocument.lines = property(lambda document: lines_with_endings(document.source))  # type: ignore[assignment,method-assign]


class ContextorServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__("contextor", __version__, notebook_document_sync=SYNC)
        self.settings, self.editor = Settings(), ""
        self.suggester = Suggester()
        self.indexing = Indexing(self)
        self.anticipation = Anticipation(self)
        self.status = Status(self._send_status)
        self._latest: dict[tuple[str, str], Question] = {}  # By document and feature.
        self.language_model = ""
        self._complaint, self._has_listed_folders = "", False

    def configure(self, values: object) -> None:
        self.settings, complaint = self.settings.updated(values)
        if complaint and complaint != self._complaint:
            self.tell(complaint)
        self._complaint = complaint
        loop = asyncio.get_running_loop()

        def warn(message: str) -> None:
            loop.call_soon_threadsafe(self.tell, message)
            loop.call_soon_threadsafe(self._show_device)

        def fail(message: str) -> None:
            loop.call_soon_threadsafe(self.tell, message, types.MessageType.Error)
            loop.call_soon_threadsafe(self.status.set, "", message)

        models = Models(self.settings.model, self.settings.embedding_model, self.settings.device)
        is_new = self.suggester.load(models, warn, fail)
        name, seconds = self.settings.language_model_in_use(), self.settings.language_model_seconds
        self.language_model = name
        self._choose_context_model()
        self.suggester.submit(lambda engine: engine.language_model.use(name, seconds))
        self.index_folders()
        self._show_device()
        if is_new:
            self.status.set()
            for document in self.workspace.text_documents.values():
                self.index_document(document.uri)

    @property
    def writes_bodies(self) -> bool:
        return bool(self.language_model) or "context" in self.settings.sources

    def _choose_context_model(self) -> None:
        name = self.settings.context_model
        self.suggester.submit(lambda engine: engine.context.use(name))
        if "context" in self.settings.sources:
            self.suggester.submit(lambda engine: engine.context.is_ready())

    def index_folders(self) -> None:
        folders = self._folders() if "workspace" in self.settings.sources else []
        self.indexing.tell(lambda workspace: workspace.set_folders(folders))

    def index_document(self, uri: str) -> None:
        if (path := path_of(uri)) and (document := self.open_document(uri)):
            text = document.source
            self.indexing.tell(lambda workspace: workspace.opened(path, text))

    async def suggestions(
        self,
        document: TextDocument,
        line: int,
        feature: str,
        text: str | None = None,
        is_automatic: bool = False,
    ) -> list[Suggestion]:
        """For the document, or for `text` in its place. Nothing if it changes or is asked again."""
        source, key = document.source, (document.uri, feature)
        question, offset = self.question(document.uri, source if text is None else text, line)
        self._latest[key] = question
        self.anticipation.give_way_to(question)
        progress = self.progress_of("Writing code", is_cancellable=True)

        def is_wanted() -> bool:
            now = self.open_document(document.uri)
            is_latest = self._latest.get(key, question) == question
            return bool(now and now.source == source) and is_latest and not progress.is_cancelled

        try:
            with self.status.busy(), progress.counting_seconds():
                found = await self.suggester.answer(question, is_wanted, is_automatic)
        except ContextorError as error:
            if not is_automatic:  # A limit is worth a message only when the user has asked.
                self.tell(str(error))
            return []
        finally:
            if self._latest.get(key) is question:
                del self._latest[key]
        self._show_device()
        self.indexing.tell(lambda workspace: workspace.after_request())
        return [each.moved_up(offset) for each in found] if is_wanted() else []

    def remembered(self, document: TextDocument, line: int) -> list[Suggestion] | None:
        question, offset = self.question(document.uri, document.source, line)
        found = self.suggester.remembered(question)
        return found and [each.moved_up(offset) for each in found]

    def progress_of(self, title: str, is_cancellable: bool = False) -> Progress:
        channel = self.work_done_progress if self.client_has("window.work_done_progress") else None
        return Progress(channel, title, is_cancellable)

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        line = " ".join(["Contextor:", *message.split()])
        self.window_show_message(types.ShowMessageParams(kind, line))

    def open_document(self, uri: str) -> TextDocument | None:
        """Only what the editor has opened: pygls would read any other address from disk."""
        document = self.workspace.get_text_document(uri)
        return None if document.version is None else document

    def client_has(self, path: str) -> object:
        """A capability by its dotted path, or None."""
        found: object = self.client_capabilities
        for name in path.split("."):
            found = getattr(found, name, None)
        return found

    def question(self, uri: str, text: str, line: int) -> tuple[Question, int]:
        """And how many lines of earlier cells stand above the document's own."""
        text, offset, first_line, notebook = joined(self.workspace, uri, text)
        path, settings, folders = path_of(notebook or uri), self.settings, self._folders()
        holding = [folder for folder in folders if path and path.is_relative_to(folder)]
        folder = max(holding or folders[:1], key=lambda folder: len(folder.parts), default=None)
        target, sources = (
            target_version(settings.target_python, folder),
            frozenset(settings.sources),
        )
        options = settings.max_suggestions, target, sources, settings.rerank
        models = self.language_model, settings.context_model
        return Question(text, line + offset, path, first_line, *options, *models), offset

    def _show_device(self) -> None:
        loop = asyncio.get_running_loop()

        def show(device: str, language_model: str) -> None:
            self.language_model = language_model  # None, once it has failed.
            self.status.set(device, "", language_model)

        self.suggester.submit(
            lambda engine: loop.call_soon_threadsafe(
                show, engine.device, engine.language_model.name
            )
        )

    def _send_status(self, status: dict[str, str]) -> None:
        experimental = self.client_has("experimental")
        if isinstance(experimental, dict) and experimental.get("contextorStatus"):
            self.protocol.notify(STATUS, status)

    def _folders(self) -> list[Path]:
        uris = [folder.uri for folder in self.workspace.folders.values()]
        self._has_listed_folders |= bool(uris)
        if not self._has_listed_folders:  # Older editors give only a root.
            uris = [self.workspace.root_uri or ""]
        return list(filter(None, map(path_of, uris)))


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None
