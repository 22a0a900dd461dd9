"""The statements that apply one definition across a list, and the words that ask for each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from contextor.checks.item_names import ITEM

_SMALL = (
    "least|lowest|smallest|shortest|cheapest|nearest|closest|fewest|earliest|youngest|lightest"
    "|weakest|coldest|darkest|soonest|quietest|narrowest|worst|min|minimum"
)
_DESCENDING = r"\b(desc|descending|reverse|reversed|down)\b|\b(\w{2,}est|most( \w+)?) (first|to)\b"
_DROPPING = r"\b(not|non|without|drop|remove|except|exclude|skip|discard|out|fail\w*)\b|n't\b"
_FILTERING = rf"\b(that|which|who|only|keep|filter|with)\b|{_DROPPING}"
_SORTING = (
    r"\b(sort\w*|ordered|(order|rank)\w* .*by|arrange)\b|(est|(most|least) \w+) (first|to \w+est)\b"
)
_EACH = r"\b(each|every|all|everyone|per)\b"


class Shape(NamedTuple):
    template: str  # With {call}, {items} and {key}.
    is_asked: bool  # Some word of the comment asks for just this.
    has_value: bool = True


PLAIN = "{call}"


def shapes_for(comment: str, result: str) -> Iterator[Shape]:
    def says(pattern: str) -> bool:
        return bool(re.search(pattern, comment, re.IGNORECASE))

    loop = f"for {ITEM} in {{items}}"
    if result == "nothing":
        yield Shape(f"{loop}:\n    {{call}}", says(_EACH), has_value=False)
    elif result == "truth":
        test = "not {call}" if says(_DROPPING) else "{call}"
        if says(r"\b(how many|number of|count)\b"):
            yield Shape(f"sum(1 {loop} if {test})", True)
        elif says(r"^(is|are|does|do|did|check|whether|if|has|have|any)\b") and (
            says(r"\b(any|all|every)\w*\b")
        ):
            yield Shape(f"{'any' if says(r'.*any') else 'all'}({test} {loop})", True)
        elif says(r"\bfirst\b"):
            yield Shape(f"next(({ITEM} {loop} if {test}), None)", True)
        else:
            yield Shape(f"[{ITEM} {loop} if {test}]", says(_FILTERING))
            if says(_DROPPING):
                yield Shape(f"[{ITEM} {loop} if {{call}}]", False)
    elif says(_SORTING):
        is_descending = says(_DESCENDING) and not says(rf"\b({_SMALL})( \w+)? (first|to)\b")
        yield Shape(f"sorted({{items}}, key={{key}}{', reverse=True' * is_descending})", True)
    else:
        is_extreme = says(rf"\b({_SMALL}|most|max|maximum|top|best|(?!inter|requ)\w{{3,}}est)\b")
        is_total = says(r"\b(total|sum|combined|overall|(al)?together|add up)\b")
        yield Shape(f"[{{call}} {loop}]", says(_EACH) and not (is_extreme or is_total))
        if is_extreme:
            extreme = "min" if says(rf"\b({_SMALL})\b") else "max"
            yield Shape(f"{extreme}({{items}}, key={{key}})", True)
        if is_total:
            yield Shape(f"sum({{call}} {loop})", True)
