"""The statements that a request may draw on: its own file's, and the workspace's."""

from collections.abc import Iterator

from contextor.context.lines import plain_lines
from contextor.context.request import Request
from contextor.context.syntax import parse
from contextor.index.related import Project, Shelf
from contextor.index.statements import statements_of
from contextor.workspace.index import Workspace

_REACH = 1500  # Lines of the request's own file, each way.


def project_of(request: Request, workspace: Workspace) -> Project:
    lines, line = plain_lines(request.text), request.comment.last_line
    among = range(max(line - _REACH, 0), line + _REACH)
    own = statements_of(parse("\n".join(request.place.lines)), lines, among)
    return Project(own, list(_shelves(request, workspace)))


def _shelves(request: Request, workspace: Workspace) -> Iterator[Shelf]:
    asking = {request.path} if request.path else set()
    for index in list(workspace.indexes.values()):
        with workspace.guarded(index):
            for store, newer in ((index.unsaved, set()), (index.saved, index.unsaved.paths())):
                store.statements.catch_up()
                yield Shelf(store.statements, set(store.statements.ids_in(asking | newer)))
