"""Choose one wording from a pattern: `[sum|total] [of|] prices` gives `total prices`."""

import random
import re

HIGHEST = "highest|highest|largest|biggest|max|maximum|greatest"
LOWEST = "lowest|lowest|smallest|min|minimum"
ASCENDING = "||||ascending|asc|lowest first|low to high"
DESCENDING = "descending|descending|desc|highest first|high to low|largest first|in reverse"

_INNERMOST = re.compile(r"\[([^\[\]]*)\]")


def say(rng: random.Random, pattern: str) -> str:
    """Brackets nest, may hold an empty alternative, and are implied around the whole pattern."""
    text = f"[{pattern}]"
    while _INNERMOST.search(text):
        text = _INNERMOST.sub(lambda group: rng.choice(group[1].split("|")), text)
    return " ".join(text.split())
