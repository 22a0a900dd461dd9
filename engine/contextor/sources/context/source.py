"""The context model with the project that it reads."""

from collections.abc import Sequence

from contextor.candidate import Checked
from contextor.context.request import Request
from contextor.inference.memory import release_freed_memory
from contextor.sources.context.model import ContextModel
from contextor.sources.context.prompt import Prompt, Sizes
from contextor.sources.context.prompts import prompt_for
from contextor.sources.context.writer import ContextWriter
from contextor.workspace.index import Workspace
from contextor.workspace.search import WorkspaceSearch


class ContextSource:
    def __init__(self, model: ContextModel, workspace: Workspace, search: WorkspaceSearch) -> None:
        self.model, self._workspace, self._search = model, workspace, search

    def prompt(self, request: Request, best_first: Sequence[Checked] = ()) -> Prompt:
        """It also shows what the best candidates so far call in other files."""
        signatures = dict.fromkeys(e.origin.signature for e in best_first[:3] if e.origin)
        return prompt_for(request, self._workspace, list(signatures)[1::-1])

    def writer(self, request: Request, prompt: Prompt) -> ContextWriter:
        release_freed_memory()
        return ContextWriter(self.model, request, prompt, self._search)

    def related(self, request: Request) -> list[str]:
        """The project's statements for any other model, the best last."""
        best = self.prompt(request).found[: Sizes().statements]
        return [found.statement.text for found in reversed(best)]
