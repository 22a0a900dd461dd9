"""How much of the standard library the token grammar accepts, and what its masks cost.

    python benchmarks/grammar_coverage.py --sample 20000

Every statement at any depth counts once, as `ast.unparse` writes it. Masks are timed on a new
matcher for each statement, because a matcher builds its lexer as it goes and starts out slower.
"""

import argparse
import ast
import random
import statistics
import sysconfig
import time
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from huggingface_hub import hf_hub_download
from llguidance import LLMatcher, LLTokenizer

from contextor.models.causal.grammar import statements

_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_SKIPPED_FOLDERS = {"test", "tests", "idle_test", "site-packages", "dist-packages"}
_TIMED_TOKENS = 64  # About as long as a suggestion gets.


def library_files() -> list[Path]:
    root = Path(sysconfig.get_path("stdlib"))
    paths = root.rglob("*.py")
    return sorted(
        path for path in paths if _SKIPPED_FOLDERS.isdisjoint(path.relative_to(root).parts)
    )


def statements_in(paths: Iterable[Path]) -> Iterator[ast.stmt]:
    for path in paths:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(path.read_bytes())
        yield from (node for node in ast.walk(tree) if isinstance(node, ast.stmt))


def accepts(matcher: LLMatcher, tokens: list[int]) -> bool:
    matcher.reset()
    is_accepted = matcher.try_consume_tokens(tokens) == len(tokens) and matcher.is_accepting()
    if matcher.is_error():
        raise RuntimeError(matcher.get_error())
    return is_accepted


def mask_times(matcher: LLMatcher, tokens: list[int]) -> Iterator[float]:
    for token in tokens:
        start = time.perf_counter()
        mask = matcher.compute_bitmask()
        yield time.perf_counter() - start
        if not mask[token // 8] >> token % 8 & 1:
            raise RuntimeError("A mask forbids a token of a statement that the grammar accepts.")
        matcher.consume_token(token)


def describe(seconds: list[float]) -> str:
    mean, p95 = statistics.mean(seconds), statistics.quantiles(seconds, n=20)[-1]
    return f"mean {mean * 1000:.2f} ms, p95 {p95 * 1000:.2f} ms, n = {len(seconds)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, help="statements to check (default: all)")
    parser.add_argument("--timed", type=int, default=200, help="statements to time masks on")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    tokenizer_file = Path(hf_hub_download(_MODEL, "tokenizer.json"))
    tokenizer = LLTokenizer(tokenizer_file.read_text(encoding="utf-8"))
    nodes = list(statements_in(library_files()))
    random.Random(options.seed).shuffle(nodes)
    sample = nodes[: options.sample]

    grammar = statements("", 0)
    matcher = LLMatcher(tokenizer, grammar)
    accepted = []
    for node in sample:
        text = ast.unparse(node)
        tokens = tokenizer.tokenize_str("\n" + text)
        if accepts(matcher, tokens):
            accepted.append(tokens[:_TIMED_TOKENS])
        else:
            print(f"refused: {text[:90]!r}")
    share = len(accepted) / len(sample)
    print(f"accepted {len(accepted)} of {len(sample)} ({share:.3%}), drawn from {len(nodes)}")

    creations: list[float] = []
    masks: list[float] = []
    for tokens in accepted[: options.timed]:
        start = time.perf_counter()
        matcher = LLMatcher(tokenizer, grammar)
        creations.append(time.perf_counter() - start)
        masks.extend(mask_times(matcher, tokens))
    if len(creations) > 1:
        print(f"mask for a token: {describe(masks)}")
        print(f"new matcher: {describe(creations)}")


if __name__ == "__main__":
    main()
