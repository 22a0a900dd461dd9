"""The context model's prompt for a request in the editor."""

import logging
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from contextor.context.lines import plain_lines
from contextor.context.request import Request
from contextor.document.page import Page, level_of
from contextor.index.project import project_of
from contextor.sources.context.prompt import Prompt, Site, Sizes, build_prompt
from contextor.workspace.index import Workspace

_log = logging.getLogger(__name__)


def prompt_for(request: Request, workspace: Workspace, meant: Sequence[str] = ()) -> Prompt:
    """From the workspace's files as they are now."""
    unit, place = request.style.indent_unit, request.place
    level = level_of(place.indent, unit)
    page = Page(plain_lines(request.text), place.module, unit)
    path, comment = str(request.path or ""), request.comment.text
    site = Site(page, request.gap, request.holders, level, comment, path, request.is_for_a_body)
    project, version = project_of(request, workspace), workspace.version
    try:
        prompt = build_prompt(site, project, Sizes(), meant)
    except (sqlite3.Error, ValueError, TypeError):
        _log.warning("the index of statements can't be read", exc_info=True)
        workspace.rebuild()
        return build_prompt(site, project._replace(shelves=()), Sizes(), meant)
    workspace.refresh({Path(found.path) for found in prompt.found[: Sizes().statements]})
    if version == workspace.version:
        return prompt
    return build_prompt(site, project_of(request, workspace), Sizes(), meant)
