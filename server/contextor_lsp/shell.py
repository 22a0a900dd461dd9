"""`contextor suggest`: the editor's suggestions, printed."""

import argparse
import io
import json
import sys
import tokenize
from collections.abc import Callable
from pathlib import Path

from contextor.candidate import Suggestion
from contextor.context.empty_function import read_empty_function
from contextor.context.lines import indent_of, is_code, plain_lines
from contextor.context.request import Request, read
from contextor.errors import ContextorError
from contextor_lsp.settings import target_version

_EXPLAINED = 5


def print_suggestions(options: argparse.Namespace, notify: Callable[[str], None]) -> None:
    request = _request(options.text, options.file, options.line)
    if options.workspace and not options.workspace.is_dir():
        raise ContextorError(f"--workspace {options.workspace} is not a folder")
    from contextor.engine import load_engine  # After the input is checked: torch is slow.
    from contextor_lsp.explanation import explanation

    engine = load_engine(options.model, options.embedding_model, options.device, notify)
    pipeline, workspace = engine.pipeline, engine.workspace
    engine.context.use(options.context_model)
    engine.language_model.use(options.language_model)
    workspace.set_folders([options.workspace.resolve()] if options.workspace else [])
    while workspace.step():
        pass
    target = target_version("", options.workspace or Path.cwd())
    engine.language_model.loaded()  # Python may crash if it exits while torch works.
    count = options.n or (_EXPLAINED if options.explain else 1)
    suggestions, trace = pipeline.suggest(request, count, target), None
    if suggestions and (options.explain or options.heat_maps):
        trace = engine.generator.trace(request, suggestions[0].proposed)
    if isinstance(sys.stdout, io.TextIOWrapper):  # It is Python source, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8")
    if options.json:
        print(json.dumps(list(map(_fields, suggestions))))
    elif options.explain:
        print(explanation(request, suggestions, trace))
    elif suggestions:
        print("\n\n".join("\n".join([*s.imports, s.code]) for s in suggestions))
    else:
        raise ContextorError("no suggestion for this comment")
    if options.heat_maps:
        from contextor.seq2tree.heat_maps import save_heat_maps

        if not trace:
            raise ContextorError("no heat maps: there is no code that the generator can follow")
        save_heat_maps(trace, options.heat_maps)


def _fields(found: Suggestion) -> dict[str, object]:
    names = ("code", "imports", "source", "scores", "confidence", "is_confident", "documentation")
    return {n: getattr(found, n) for n in names} | {"origin": found.origin and found.origin.label}


def _request(comment: str | None, file: Path | None, number: int | None) -> Request:
    lines = plain_lines(_read_source(file)) if file else [""]
    if comment is None and not (file and number):
        raise ContextorError("give a comment, or --file and the --line of a comment in it")
    if number and number > len(lines):
        raise ContextorError(
            f"--line {number} is past the end of {file or 'the input (no --file)'}"
        )
    line = number - 1 if number else len(lines)
    if comment is not None:
        words = " ".join(part.strip().lstrip("#").strip() for part in plain_lines(comment)).strip()
        if not words:
            raise ContextorError("the comment is empty")
        indent = indent_of(next(filter(is_code, lines[line:]), ""))
        # Blank lines keep it apart from any comments next to it.
        lines[line:line], line = ["", f"{indent}# {words}", ""], line + 1
    if request := read("\n".join(lines), line, file and file.resolve()):
        return request
    if comment is None:
        if request := read_empty_function("\n".join(lines), line, file and file.resolve()):
            return request
        raise ContextorError(f"line {number} of {file} is not a comment that code can follow")
    if file and not read(lines[line].strip(), 0):
        file = None
    raise ContextorError(
        f"code can't stand at that place in {file}"
        if file
        else "the comment has no words, or is a directive for another tool"
    )


def _read_source(file: Path) -> str:
    try:
        with tokenize.open(file) as stream:
            return stream.read()
    except (SyntaxError, UnicodeError) as error:
        raise ContextorError(
            f"{file} is not text in the encoding that it declares: {error}"
        ) from error
