"""Time code actions through a real server: `python benchmarks/latency.py [lines of padding]`.

Every comment is different, so no cache answers. Peak memory is the server's (Linux and macOS).
"""

import asyncio
import json
import resource
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

CASES = Path(__file__).with_name("everyday_dev.jsonl")
_REQUESTS, _TYPED = 200, 20
_PAUSE_SECONDS = 0.7
# `contextor serve`, with the time of each stage in a file.
_SERVER = """
import logging, sys
from contextor.stages import log
from contextor_lsp.cli import main
log.setLevel(logging.DEBUG)
log.addHandler(logging.FileHandler(sys.argv[1]))
main(["serve"])
"""


def type_at(
    client: LanguageClient, uri: str, place: types.Position, text: str, version: int
) -> None:
    change = types.TextDocumentContentChangePartial(types.Range(place, place), text)
    edited = types.VersionedTextDocumentIdentifier(version, uri)
    client.text_document_did_change(types.DidChangeTextDocumentParams(edited, [change]))


async def timed_actions(
    client: LanguageClient, uri: str, text: str, is_typed: bool = False
) -> float:
    document = types.TextDocumentItem(uri, "python", 1, "" if is_typed else text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(document))
    if is_typed:
        type_at(client, uri, types.Position(0, 0), text, 2)
    position = types.Position(text.count("\n"), 0)
    params = types.CodeActionParams(
        types.TextDocumentIdentifier(uri),
        types.Range(position, position),
        types.CodeActionContext([]),
    )
    start = time.perf_counter()
    await client.text_document_code_action_async(params)
    return time.perf_counter() - start


async def timed_ghost_text(client: LanguageClient, uri: str, text: str) -> float:
    """The comment is typed, and Enter comes after a pause."""
    above, _, comment = text.rpartition("\n")
    line, document = text.count("\n"), types.TextDocumentItem(uri, "python", 1, above + "\n")
    client.text_document_did_open(types.DidOpenTextDocumentParams(document))
    type_at(client, uri, types.Position(line, 0), comment, 2)
    await asyncio.sleep(_PAUSE_SECONDS)
    start = time.perf_counter()
    type_at(client, uri, types.Position(line, len(comment)), "\n", 3)
    await client.text_document_inline_completion_async(
        types.InlineCompletionParams(
            context=types.InlineCompletionContext(types.InlineCompletionTriggerKind.Automatic),
            text_document=types.TextDocumentIdentifier(uri),
            position=types.Position(line + 1, 0),
        )
    )
    return time.perf_counter() - start


def files(padding: int, count: int, first: int = 0) -> list[str]:
    cases = [json.loads(line) for line in CASES.read_bytes().splitlines()]
    filler = "".join(
        f"def step_{n}(value):\n    double = value * 2\n    return [double, {n}]\n\n"
        for n in range(padding // 4)
    )
    chosen = cases[first :: len(cases) // _REQUESTS][:count]
    return [f"{filler}{case['setup']}\n\n# {case['comment']}" for case in chosen]


def mean_stages(log: str) -> dict[str, float]:
    totals = defaultdict[str, float](float)
    for line in log.splitlines():
        name, _, seconds = line.removesuffix(" s").rpartition(" took ")
        totals[name] += float(seconds)
    return {name: round(1000 * total / _REQUESTS, 1) for name, total in totals.items()}


async def measure(padding: int, log: Path) -> dict[str, object]:
    texts, typed = files(padding, _REQUESTS), files(padding, _TYPED, first=1)
    client, start = LanguageClient("benchmark", "1"), time.perf_counter()
    await client.start_io(sys.executable, "-c", _SERVER, str(log))
    shipped = {"sources": ["seq2tree", "recipes", "workspace", "context"]}
    await client.initialize_async(
        types.InitializeParams(types.ClientCapabilities(), initialization_options=shipped)
    )
    initialized = time.perf_counter() - start
    await timed_actions(client, "untitled:first", "# print 1")
    first, logged = time.perf_counter() - start, len(log.read_text())
    seconds = [await timed_actions(client, f"untitled:{n}", text) for n, text in enumerate(texts)]
    stages = mean_stages(log.read_text()[logged:])
    at_enter = [await timed_ghost_text(client, f"untitled:g{n}", t) for n, t in enumerate(typed)]
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return {
        "initialize_s": round(initialized, 2),
        "first_suggestion_s": round(first, 1),
        "median_ms": round(1000 * statistics.median(seconds)),
        "p95_ms": round(1000 * statistics.quantiles(seconds, n=20)[-1]),
        "mean_ms": round(1000 * statistics.fmean(seconds)),
        "mean_stage_ms": stages,
        "at_enter_median_ms": round(1000 * statistics.median(at_enter)),
        "peak_mib": round(peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lines = int(sys.argv[1]) if sys.argv[1:] else 0
        print(json.dumps(asyncio.run(measure(lines, Path(scratch, "stages")))))
