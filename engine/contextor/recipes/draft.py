"""A recipe under construction: it hands out slots and remembers which values suit them."""

import random
from collections.abc import Sequence

from contextor.recipes.corpus import Recipe, parse_recipe
from contextor.recipes.wording import say


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


NUMBER_KEYS = _words(
    "price age score amount salary qty quantity rating weight height cost duration views likes "
    "points stock balance revenue distance speed votes pages priority level hours profit units "
    "grade budget latency tax discount goals population area temp mileage retries clicks fee"
)
TEXT_KEYS = _words(
    "name title email username label url path sku code slug phone address subject description "
    "filename host text message nickname surname first_name last_name isbn note"
)
GROUP_KEYS = _words(
    "status category city country role type team department genre color region brand kind state "
    "owner author language tag currency vendor plan branch store channel"
)
FLAG_KEYS = _words(
    "active done paid enabled verified deleted archived published completed available valid "
    "visible approved shipped expired urgent locked hidden online featured cancelled pending"
)
LABELS = _words("admin open closed paid EU US red error draft books Paris sales gold new ok B")
FRAGMENTS = _words("a A test http tmp_ .py .com .txt @ _ - ing error img dev x re / #")
SEPARATORS = _words(", ; - / + : _ & .")
LIMITS = _words("limit threshold cutoff target level n bound baseline")
WANTED = _words("wanted target query term needle choice selected expected")
THRESHOLDS = _words("0 1 2 3 4 5 10 12 18 20 25 30 40 50 60 65 80 90 100 200 250 500 1000")
COUNTS = _words("2 3 4 5 6 7 8 10 12 15 20")


class Draft:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self._declarations: list[str] = []
        self._offered_keys: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def say(self, pattern: str) -> str:
        return say(self.rng, pattern)

    def variable(self, type_: str, names: Sequence[str] = ()) -> str:
        return self._declare("V", names, f":{type_}")

    def key(self, names: Sequence[str]) -> str:
        # No two keys share a choice, so however they are filled they stay different.
        choices = self.rng.sample([name for name in names if name not in self._offered_keys], 4)
        self._offered_keys += choices
        return self._declare("K", choices)

    def number(self, choices: Sequence[str]) -> str:
        return self._declare("N", choices)

    def string(self, choices: Sequence[str]) -> str:
        return f"'{self._declare('S', choices)}'"

    def finish(self, code: str, pattern: str) -> Recipe:
        line = " @@ ".join([code, " ".join(self._declarations), self.say(pattern)])
        return parse_recipe(line, "composed")

    def _declare(self, letter: str, choices: Sequence[str], annotation: str = "") -> str:
        slot = f"{letter}{sum(other[0] == letter for other in self._declarations)}"
        self._declarations.append(slot + annotation + (f"={'|'.join(choices)}" if choices else ""))
        return slot
