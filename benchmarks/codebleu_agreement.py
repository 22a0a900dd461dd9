"""How closely our CodeBLEU agrees with the `codebleu` package, which needs its own environment.

    python -m venv other
    other/bin/pip install codebleu==0.7.0 "tree-sitter-python==0.21.*"
    python benchmarks/codebleu_agreement.py --python other/bin/python pairs.jsonl

Each row has a `reference` and an `answer`. The package keeps its counts to itself, so a row's
counts are compared through the scores of that row alone. Its total is taken as the mean of its
parts, which is what it reports unless data flow scores 0.

contextor.evaluation.codebleu lists the deliberate differences. They touch few rows, so the
default tolerance suits a corpus of some hundreds; a handful of rows can exceed it.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
from pathlib import Path

from contextor.evaluation.codebleu import CodeBleu, codebleu, codebleu_counts

_PACKAGE_SCRIPT = """
import json, logging, sys
from codebleu import calc_codebleu

def parts(pairs):
    scores = calc_codebleu(*map(list, zip(*pairs)), lang="python")
    names = ("ngram", "weighted_ngram", "syntax", "dataflow")
    return [100 * scores[name + "_match_score"] for name in names]

logging.disable(logging.WARNING)  # It warns of every row that has no data flow.
pairs = json.load(sys.stdin)
json.dump([parts(pairs), *(parts([pair]) for pair in pairs)], sys.stdout)
"""


def package_scores(python: str, pairs: list[tuple[str, str]]) -> list[CodeBleu]:
    """The corpus's, and then each row's."""
    output = subprocess.check_output(
        [python, "-c", _PACKAGE_SCRIPT],
        input=json.dumps(pairs),
        text=True,
        env={**os.environ, "PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0")},
    )
    return [CodeBleu(statistics.fmean(parts), *parts) for parts in json.loads(output)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a JSON Lines file")
    parser.add_argument("--python", required=True, help="an interpreter that has the package")
    parser.add_argument("--tolerance", type=float, default=1.0, help="points of 100 (default: 1)")
    options = parser.parse_args()

    with options.pairs.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    if not rows:
        parser.error(f"{options.pairs} has no rows")
    pairs = [(row["reference"], row["answer"]) for row in rows]
    counts = [codebleu_counts(*pair) for pair in pairs]
    ours = codebleu([sum(column) for column in zip(*counts, strict=True)])
    theirs, *their_rows = package_scores(options.python, pairs)
    by_row = list(zip(map(codebleu, counts), their_rows, strict=True))

    print(f"{'':16}{'ours':>9}{'package':>9}{'gap':>9}  rows that differ, of {len(rows)}")
    gaps = [our - their for our, their in zip(ours, theirs, strict=True)]
    for i, name in enumerate(CodeBleu._fields):
        differing = sum(not math.isclose(our[i], their[i]) for our, their in by_row)
        print(f"{name:16}{ours[i]:9.3f}{theirs[i]:9.3f}{gaps[i]:+z9.3f}  {differing}")
    if max(map(abs, gaps)) > options.tolerance:
        sys.exit(f"A figure differs by more than the tolerance, {options.tolerance}.")
    print(f"Every figure is within the tolerance, {options.tolerance}.")


if __name__ == "__main__":
    main()
