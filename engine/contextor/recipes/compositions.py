"""Make up recipes that chain steps, so that the model learns to combine what it knows.

    total K1 of V0 with K0 over N0    sum(x['K1'] for x in V0 if x['K0'] > N0)

Each shape below gives its code and a wording pattern. Steps fuse into one comprehension.
"""

import random

from contextor.recipes.corpus import Recipe
from contextor.recipes.count_compositions import over_counts
from contextor.recipes.draft import (
    COUNTS,
    GROUP_KEYS,
    NUMBER_KEYS,
    SEPARATORS,
    TEXT_KEYS,
    Draft,
)
from contextor.recipes.frame_compositions import over_frame
from contextor.recipes.selections import FIELD_ACCESS, Value, select
from contextor.recipes.wording import ASCENDING, DESCENDING, HIGHEST, LOWEST

_WITH_FIELDS = "records|records|objects"
_FIRST_LETTER = Value("s[0]", noun="first [letter|character]")
_RANKED = f"{_WITH_FIELDS}|{_WITH_FIELDS}|strings|[pairs|numbers]"


def compose(rng: random.Random) -> Recipe:
    draft = Draft(rng)
    (shape,) = rng.choices(list(_SHAPES), list(_SHAPES.values()))
    return draft.finish(*shape(draft))


def _keep(draft: Draft) -> tuple[str, str]:
    items = select(draft)
    if draft.chance(0.3):
        condition = items.condition()
        code = f"[{items.item} for {items.item} in V0 if {condition.opposite}]"
        return code, f"[drop|remove|filter out|exclude|discard] {condition.describe(draft, 'V0')}"
    items = items.filtered()
    return (
        f"[{items.each(items.item)}]",
        f"[|||keep|only|keep only|get|select|find all] {items.said}",
    )


def _pluck(draft: Draft) -> tuple[str, str]:
    items = select(draft).filtered(0.9)
    value = items.value()
    return f"[{items.each(value.code)}]", f"[||||get|list|list of|collect] {value.of(items.said)}"


def _scale(draft: Draft) -> tuple[str, str]:
    items = select(draft, "numbers").filtered()
    amount, said = draft.number(COUNTS), items.said
    operator, pattern = draft.rng.choice(
        [
            ("*", f"[multiply|scale] {said} by {amount}|{said}, [each|] times {amount}"),
            ("+", f"add {amount} to [each of|the|] {said}|{said}, each plus {amount}"),
            ("-", f"subtract {amount} from [each of|the|] {said}"),
            ("/", f"divide [each of|the|] {said} by {amount}"),
        ]
    )
    return f"[{items.each(f'x {operator} {amount}')}]", pattern


def _aggregate(draft: Draft) -> tuple[str, str]:
    items = select(draft).filtered(0.85)
    value = items.number()
    of = "[of|of the]" if items.type in ("numbers", "pairs") else "[|]"
    total = ("sum", f"total {of}|sum [of|of|]|[add|sum] up")
    function, word = draft.rng.choice(
        [
            total,
            total,
            ("statistics.mean", f"[average|mean|avg] {of}"),
            ("max", f"[{HIGHEST}] {of}"),
            ("min", f"[{LOWEST}] {of}"),
        ]
    )
    code, pattern = f"{function}({items.argument(value.code)})", f"[{word}] {value.of(items.said)}"
    if function == "statistics.mean" and not items.test:
        code = f"sum({items.argument(value.code)}) / len(V0)"
    if items.type in FIELD_ACCESS and draft.chance(0.15):
        pattern = f"[for|among] {items.said}, [{word}] {value.noun}"
    if function == "statistics.mean" and draft.chance(0.15):
        digits = draft.number(("1", "2", "3"))
        return f"round({code}, {digits})", f"{pattern}, rounded to {digits} [places|decimals|]"
    return code, pattern


def _count(draft: Draft) -> tuple[str, str]:
    items = select(draft).filtered()
    return f"sum({items.each('1')})", f"[count|count the|number of|how many] {items.said}"


def _quantify(draft: Draft) -> tuple[str, str]:
    items = select(draft)
    condition = items.condition()
    ask, holds = "[check|check if|whether|true if|]", condition.predicate
    function, pattern = draft.rng.choice(
        [
            ("any", f"{ask} [any of|any of the|at least one of] V0 {holds}"),
            ("any", f"[are there|] any {condition.describe(draft, 'V0')}"),
            ("all", f"{ask} [each of|every one of|everything in] V0 {holds}"),
            (
                "all",
                f"{ask} all [of|the|] V0 {holds.replace('is ', 'are ').replace('has ', 'have ')}",
            ),
            ("not any", f"{ask} none of [the|] V0 {holds}"),
        ]
    )
    return f"{function}({items.each(condition.code)})", pattern


def _sort_by(draft: Draft) -> tuple[str, str]:
    items = select(draft, _RANKED).filtered(0.5)
    by, descending = items.measure(), draft.chance(0.5)
    arguments = f"{items.argument(alone=False)}, {items.key(by)}" + ", reverse=True" * descending
    order = f"by {by.noun} [{DESCENDING if descending else ASCENDING}]"
    if items.type in FIELD_ACCESS and draft.chance(0.25 if items.test else 0.8):
        value = items.text()
        code = f"[{value.code} for x in sorted({arguments})]"
        return code, f"{value.of(items.said)} [sorted|ordered] {order}"
    pattern = f"[sort|order] {items.said} {order}|{items.said} [sorted|ordered] {order}"
    return f"sorted({arguments})", pattern


def _sort_values(draft: Draft) -> tuple[str, str]:
    items = select(draft).filtered(0.6)
    value = items.value()
    said, values = value.of(items.said), items.argument(value.code, alone=False)
    match draft.say("up|up|down|unique"):
        case "unique":
            pattern = f"sorted [unique|distinct] {said}|[unique|distinct] {said}, [sorted|in order]"
            return f"sorted({{{items.each(value.code)}}})", pattern
        case "down":
            order = "[descending|in descending order|in reverse order|desc]"
            return f"sorted({values}, reverse=True)", f"sort {said} {order}|{said} sorted {order}"
    pattern = f"[sort|sorted] {said}|{said}[, sorted| sorted| sorted ascending]"
    return f"sorted({items.argument(value.code)})", pattern


def _top(draft: Draft) -> tuple[str, str]:
    items = select(draft, f"{_RANKED}|numbers").filtered(0.35)
    count, descending = draft.number(COUNTS), draft.chance(0.7)
    end, most = ("top", HIGHEST) if descending else ("bottom", LOWEST)
    arguments = items.argument(alone=items.type == "numbers" and not descending)
    if items.type == "numbers":
        pattern = f"[{end} {count}|{count} [{most}]] [of|] {items.said}"
    elif items.type == "strings":
        arguments += ", key=len"
        pattern = f"[the|] {count} {'longest' if descending else 'shortest'} {items.said}"
    else:
        by = items.measure()
        arguments += f", {items.key(by)}"
        pattern = f"{end} {count} {items.said} by {by.noun}"
        if not items.test and draft.chance(0.4):
            pattern = f"[the|] {count} V0 with [the|] [{most}] {by.noun}"
    code = f"sorted({arguments}{', reverse=True' * descending})[:{count}]"
    if items.type in FIELD_ACCESS and draft.chance(0.3):
        value = items.text()
        return f"[{value.code} for x in {code}]", f"{value.noun} of {pattern}"
    return code, pattern


def _best(draft: Draft) -> tuple[str, str]:
    items = select(draft, _RANKED).filtered(0.45)
    by = items.measure()
    function, most = draft.rng.choice([("max", HIGHEST), ("min", LOWEST)])
    code = f"{function}({items.argument(alone=False)}, {items.key(by)})"
    if items.type == "strings":
        return code, f"{'longest' if function == 'max' else 'shortest'} [of|of the|] {items.said}"
    has = f"[the|] [{most}] {by.noun}"
    pattern = f"the one with {has} [among|in|of] {items.said}"
    if draft.chance(0.6):
        pattern = f"[the|] {items.said} [entry|item||] with {has}"
    if items.type in FIELD_ACCESS and draft.chance(0.35 if items.test else 0.8):
        value = items.text()
        return code + value.code.removeprefix("x"), f"{value.noun} of {pattern}"
    return code, pattern


def _first(draft: Draft) -> tuple[str, str]:
    items = select(draft).filtered()
    code, lead = items.item, "[|find|get]"
    if items.type in FIELD_ACCESS and draft.chance(0.4):
        value = items.text()
        code, lead = value.code, f"{value.noun} of"
    if draft.chance(0.45):
        count = draft.number(COUNTS)
        return f"[{items.each(code)}][:{count}]", f"{lead} [the|] first {count} {items.said}"
    pattern = f"{lead} [the|] first [of|of the|] {items.said}[|, or None| or None|, else None]"
    return f"next(({items.each(code)}), None)", pattern


def _unique(draft: Draft) -> tuple[str, str]:
    items = select(draft).filtered(0.6)
    value = items.value()
    code, said = f"{{{items.each(value.code)}}}", value.of(items.said)
    if draft.chance(0.4):
        return f"len({code})", f"[count|number of|how many] [unique|distinct|different] {said}"
    return code, f"[unique|distinct|set of] {said}"


def _join(draft: Draft) -> tuple[str, str]:
    items = select(draft, f"{_WITH_FIELDS}|strings|strings").filtered(0.65)
    value = items.text()
    values, said = items.argument(value.code), value.of(items.said)
    if draft.chance(0.2):
        values, said = f"sorted({values})", f"sorted {said}"
    if draft.chance(0.3):
        separator = draft.string(SEPARATORS)
        pattern = f"join {said} [with|by|using] {separator}|{said} joined [with|by] {separator}"
        return f"{separator}.join({values})", pattern
    separator, name = draft.rng.choice([(", ", "comma")] * 2 + [(" ", "space"), ("\\n", "newline")])
    pattern = f"join {said} with {name}s|{name} separated {said}|{said}, {name} separated"
    return f"'{separator}'.join({values})", f"{pattern}|{said} joined [by|with] {name}s"


def _tally(draft: Draft) -> tuple[str, str]:
    items = select(draft, f"{_WITH_FIELDS}|strings").filtered(0.55)
    by = items.field(GROUP_KEYS) if items.type in FIELD_ACCESS else _FIRST_LETTER
    code = f"collections.Counter({items.argument(by.code)})"
    common = f"most [common|frequent] {by.noun} [in|among|of] {items.said}"
    match draft.say("all|all|one|some"):
        case "one":
            return f"{code}.most_common(1)[0][0]", common
        case "some":
            count = draft.number(COUNTS)
            return f"{code}.most_common({count})", f"[top|the|] {count} {common}"
    return code, f"[count|tally|number of|how many] {items.said} [by|per|for each] {by.noun}"


def _lookup(draft: Draft) -> tuple[str, str]:
    items = select(draft, _WITH_FIELDS).filtered(0.7)
    key = items.field(TEXT_KEYS)
    if draft.chance(0.35):
        pattern = f"index {items.said} by {key.noun}|[dict of|] {items.said} keyed by {key.noun}"
        return f"{{{items.each(f'{key.code}: x')}}}", pattern
    value = items.field(draft.rng.choice([NUMBER_KEYS, GROUP_KEYS]))
    pattern = (
        f"[map|dict of|dict from|mapping of] {key.noun} [to|to|->] {value.noun} for {items.said}"
    )
    return f"{{{items.each(f'{key.code}: {value.code}')}}}", pattern


def _combined_total(draft: Draft) -> tuple[str, str]:
    items = select(draft, _WITH_FIELDS).filtered(0.5)
    first, second = items.field(NUMBER_KEYS), items.field(NUMBER_KEYS)
    operator, word = draft.rng.choice([("*", "[times|*|x]"), ("*", "times"), ("-", "minus")])
    pattern = f"[sum|sum of|total] {first.noun} {word} {second.noun} [for|over|across] {items.said}"
    return f"sum({items.each(f'{first.code} {operator} {second.code}')})", pattern


_SHAPES = {
    _keep: 7,
    _pluck: 12,
    _scale: 1,
    _aggregate: 13,
    _count: 5,
    _quantify: 5,
    _sort_by: 7,
    _sort_values: 5,
    _top: 6,
    _best: 7,
    _first: 4,
    _unique: 4,
    _join: 5,
    _tally: 3,
    _lookup: 3,
    _combined_total: 1,
    over_counts: 9,
    over_frame: 14,
}
