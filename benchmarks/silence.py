"""How often real comments get ghost text: `python benchmarks/silence.py DATA [COUNT]`.

They come from the test packages, which nothing was trained or fitted on. Each is tried in its
place, and with the rest of its file cut off, as if it had just been typed.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from cases import package_comments
from collect import Setup, collect
from contextor.ranking.confidence import CONFIDENT, Calibration, may_be_shown
from contextor.ranking.ranker import Ranker


def main() -> None:
    cases = package_comments(Path(sys.argv[1]), "test", int(sys.argv[2]) if sys.argv[2:] else 600)
    ranker, calibration, asked, shown = Ranker(), Calibration(), Counter[str](), Counter[str]()
    for case, (options, settings, _) in zip(cases, collect(cases, Setup()), strict=True):
        chances = ranker.probabilities([option.evidence for option in options])
        ranked = sorted(zip(chances, options, strict=True), key=lambda pair: -pair[0])
        asked.update(settings.keys())
        for ending, setting in settings.items():
            for chance, (finished, evidence, _) in ranked[:1]:
                is_likely = calibration.confidence(setting.signs(chance, evidence)) >= CONFIDENT
                if is_likely and may_be_shown(finished) and not setting.is_unwanted(finished):
                    shown[ending] += 1
                    print(f"{ending}: # {case['comment']}  ->  {finished.code!r}")
    print(json.dumps({e: {"comments": asked[e], "shown": shown[e]} for e in asked}))


if __name__ == "__main__":
    main()
