"""Load the models, and put the pipeline and the workspace's index together."""

from pathlib import Path
from typing import NamedTuple

from contextor.calls.proposer import OwnCode
from contextor.candidate import CandidateSource
from contextor.devices import Notify, choose_device
from contextor.inference.threads import leave_cores_free
from contextor.language_model.service import LanguageModel
from contextor.pipeline import Pipeline
from contextor.retrieval.search import RecipeSearch
from contextor.sce.checkpoint import SHIPPED as SHIPPED_SCE
from contextor.sce.service import Sce
from contextor.seq2tree.checkpoint import SHIPPED
from contextor.seq2tree.proposer import Seq2Tree
from contextor.sources.context.model import ContextModel
from contextor.sources.context.source import ContextSource
from contextor.workspace.index import Workspace
from contextor.workspace.search import WorkspaceSearch


class Engine(NamedTuple):
    pipeline: Pipeline
    workspace: Workspace  # With no folders yet.
    sce: Sce
    generator: Seq2Tree
    context: ContextModel  # Loads when it is first wanted.
    language_model: LanguageModel  # Off until it is given a name.

    @property
    def device(self) -> str:
        return self.generator.device.type


def load_engine(model: str, embedding_model: str, device_name: str, notify: Notify) -> Engine:
    """An empty name is the shipped model."""
    leave_cores_free()
    device, failures = choose_device(device_name, notify), []

    def notify_once(message: str) -> None:  # The second model's failure is no news.
        failures.append(message)
        if len(failures) == 1:
            notify(message)

    generator = Seq2Tree(Path(model or SHIPPED).expanduser(), device, notify_once)
    folder = Path(embedding_model or SHIPPED_SCE).expanduser()
    sce = Sce(folder, device, notify_once, generator.word_embeddings)
    workspace = Workspace(sce, notify)
    search = WorkspaceSearch(workspace)
    sources: dict[str, CandidateSource] = {
        "seq2tree": generator,
        "recipes": RecipeSearch(sce),
        "workspace": OwnCode(sce, search),
    }
    language_model = LanguageModel(generator.device, sce, search, notify)
    context = ContextSource(ContextModel(generator.device, notify), workspace, search)
    pipeline = Pipeline(sources, [generator], sce, context, language_model, notify)
    return Engine(pipeline, workspace, sce, generator, context.model, language_model)
