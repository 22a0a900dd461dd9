"""What the grammar does for a model, and costs: `python benchmarks/language_model.py MODEL [N]`.

Each of N development cases is decoded greedily for up to 64 tokens, with the masks and without.
Nothing is trimmed, stopped or tidied. The `finished_` counts leave out the outputs that reach
the limit.
"""

import json
import statistics
import sys
import time
from collections import defaultdict

import numpy as np

from cases import file_of, read_cases
from contextor.context.compiling import compiles
from contextor.context.request import read
from contextor.devices import choose_device
from contextor.language_model.decoding import grammar_for
from contextor.language_model.files import folder_of
from contextor.language_model.loading import load_model
from contextor.language_model.prompt import Prompt, build_prompt
from contextor.language_model.tokens import Tokens
from contextor.models.causal.reader import Branch, Reader

_TOKENS = 64
Seconds = dict[str, list[float]]


def raw_output(
    reader: Reader, tokens: Tokens, prompt: Prompt, is_masked: bool, seconds: Seconds
) -> tuple[str, bool]:
    """And whether it ended: with an end token, or a blank line and then an unindented one."""
    healed = tokens.healed(prompt, 1000)
    matcher, written, output = (
        tokens.matcher(grammar_for(healed, prompt.level)),
        healed.tokens[-1:],
        b"",
    )
    reader.begin(healed.tokens[:-2])
    reader.log_probabilities([Branch(healed.tokens[-2:-1])])
    reader.begin(healed.tokens[:-1])
    for _ in range(_TOKENS):
        start = time.perf_counter()
        [[logits]] = reader.log_probabilities([Branch(written)])
        seconds["token"].append((middle := time.perf_counter()) - start)
        if is_masked:
            logits = np.where(tokens.allowed(matcher), logits, -np.inf)
            seconds["mask"].append(time.perf_counter() - middle)
        token = int(logits.argmax())
        text = output.decode(errors="ignore").removeprefix(healed.text)
        is_outermost = not tokens.bytes_of(token).startswith((b" ", b"\n"))
        if token in tokens.ends or (text.strip() and text.endswith("\n\n") and is_outermost):
            return text, True
        if is_masked:
            matcher.consume_token(token)
        written.append(token)
        output += tokens.bytes_of(token)
    return output.decode(errors="ignore").removeprefix(healed.text), False


def main() -> None:
    reader, tokens = load_model(folder_of(sys.argv[1]), choose_device("auto", print))
    cases = [
        c for c in read_cases("everyday_dev") + read_cases("blocks_dev") if "parameters" not in c
    ]
    count = int(sys.argv[2]) if sys.argv[2:] else 60
    seconds, marks = defaultdict[str, list[float]](list), defaultdict[str, list[bool]](list)
    for case in map(file_of, cases[:: len(cases) // count][:count]):
        request = read(case["text"], case["line"])
        assert request
        prompt = build_prompt(request, [], 320, lambda text: len(tokens.encode(text)))
        for name, is_masked in (("grammar", True), ("free", False)):
            text, has_ended = raw_output(reader, tokens, prompt, is_masked, seconds)
            marks[name].append(compiles(text))
            marks[f"finished_{name}"] += [compiles(text)] * has_ended
    figures = {name: f"{sum(each)} of {len(each)} compile" for name, each in marks.items()}
    speeds = {
        "tokens_per_second": round(1 / statistics.median(seconds["token"]), 1),
        "mask_mean_ms": round(1000 * statistics.fmean(seconds["mask"]), 2),
    }
    print(json.dumps(figures | speeds))


if __name__ == "__main__":
    main()
