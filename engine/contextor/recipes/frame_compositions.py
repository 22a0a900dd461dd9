"""Compositions over a pandas data frame: filter, select, group, sort and take."""

from dataclasses import dataclass

from contextor.recipes.conditions import comparison
from contextor.recipes.draft import (
    COUNTS,
    FLAG_KEYS,
    FRAGMENTS,
    GROUP_KEYS,
    LABELS,
    NUMBER_KEYS,
    TEXT_KEYS,
    Draft,
)
from contextor.recipes.wording import ASCENDING, DESCENDING, HIGHEST, LOWEST

_AGGREGATES = (
    ("sum", "total|total|sum of|sum"),
    ("sum", "total|sum of"),
    ("mean", "average|mean|avg"),
    ("mean", "average|mean"),
    ("median", "median"),
    ("max", "max|highest|maximum"),
    ("min", "min|lowest|minimum"),
)


@dataclass(frozen=True)
class _Rows:
    mask: str = ""
    where: str = ""

    @property
    def code(self) -> str:
        return f"V0[{self.mask}]" if self.mask else "V0"

    @property
    def said(self) -> str:
        return f"[V0|V0 rows|rows [of|in] V0] {self.where}" if self.mask else "V0"

    def column(self, code: str) -> str:
        return f"V0.loc[{self.mask}, {code}]" if self.mask else f"V0[{code}]"


def over_frame(draft: Draft) -> tuple[str, str]:
    """The code and its wording pattern."""
    draft.variable("dataframe")
    return draft.rng.choice([_select, _aggregate, _group, _group, _sort, _top, _count])(draft)


def _test(draft: Draft) -> tuple[str, str]:
    match draft.say("compare|compare|compare|equal|equal|equal|[flag|contains]"):
        case "equal":
            key, label = draft.key(GROUP_KEYS), draft.string(LABELS)
            if draft.chance(0.15):
                return f"V0['{key}'] != {label}", f"{key} [is not|isn't|!=] {label}"
            return f"V0['{key}'] == {label}", f"{key} [is|is|equals|==|=] {label}"
        case "flag":
            key = draft.key(FLAG_KEYS)
            return f"V0['{key}']", f"{key} is true"
        case "contains":
            key = draft.key(TEXT_KEYS)
            part = draft.string([part for part in FRAGMENTS if "." not in part])
            return f"V0['{key}'].str.contains({part})", f"{key} contains {part}"
    key = draft.key(NUMBER_KEYS)
    operator, bound, said = comparison(draft)
    return f"V0['{key}'] {operator} {bound}", f"{key} [is|] {said}"


def _rows(draft: Draft, filter_probability: float) -> _Rows:
    if not draft.chance(filter_probability):
        return _Rows()
    mask, said = _test(draft)
    if draft.chance(0.12):
        other_mask, other_said = _test(draft)
        mask = " & ".join(f"({test})" if " " in test else test for test in (mask, other_mask))
        said += f" and {other_said}"
    said = draft.say(said)
    has_verb = any(verb in said for verb in (" is", " equals", " contains"))
    return _Rows(mask, draft.say(f"{'where' if has_verb else '[where|with]'} {said}"))


def _select(draft: Draft) -> tuple[str, str]:
    rows, key = _rows(draft, 1), draft.key(TEXT_KEYS + GROUP_KEYS)
    column, said = rows.column(f"'{key}'"), f"{key} [of|for|in|from] {rows.said}"
    if draft.chance(0.35):
        other = draft.key(NUMBER_KEYS)
        pattern = f"[select|] {key} and {other} [columns|] [of|for|from] {rows.said}"
        return rows.column(f"['{key}', '{other}']"), pattern
    return draft.rng.choice(
        [
            (column, f"[|select|get] {said}"),
            (f"{column}.tolist()", f"list of {said}|{said} as a list"),
            (f"{column}.unique()", f"[unique|distinct] {said}"),
            (f"{column}.nunique()", f"[number of|how many|count] [unique|distinct] {said}"),
        ]
    )


def _aggregate(draft: Draft) -> tuple[str, str]:
    rows, key = _rows(draft, 1), draft.key(NUMBER_KEYS)
    method, word = draft.rng.choice(_AGGREGATES)
    column = rows.column(f"'{key}'")
    return f"{column}.{method}()", f"[{word}] {key} [of|for|in] {rows.said}"


def _group(draft: Draft) -> tuple[str, str]:
    rows, by, key = _rows(draft, 0.3), draft.key(GROUP_KEYS), draft.key(NUMBER_KEYS)
    method, word = draft.rng.choice(_AGGREGATES)
    code = f"{rows.code}.groupby('{by}')['{key}'].{method}()"
    value, source = f"[{word}] {key}", f"[in|of|for] {rows.said}"
    said = f"[{value} [per|by|for each] {by} {source}|group {rows.said} by {by}, {value}]"
    match draft.say("plain|plain|sorted|top|best"):
        case "sorted":
            if draft.chance(0.3):
                return f"{code}.sort_values()", f"{said}, [sorted|ascending|lowest first]"
            pattern = f"{said}, [sorted descending|descending|highest first|largest first]"
            return f"{code}.sort_values(ascending=False)", pattern
        case "top":
            count = draft.number(COUNTS)
            pattern = f"top {count} {by} by {value} {source}|{said}, top {count}"
            return f"{code}.nlargest({count})", pattern
        case "best" if method not in ("min", "max"):
            pick, most = draft.rng.choice([("idxmax", HIGHEST), ("idxmin", LOWEST)])
            return (
                f"{code}.{pick}()",
                f"[{by} with|which {by} has] [the|] [{most}] {value} {source}",
            )
    return code, said


def _sort(draft: Draft) -> tuple[str, str]:
    rows, key, descending = _rows(draft, 0.7), draft.key(NUMBER_KEYS), draft.chance(0.5)
    code = f"{rows.code}.sort_values('{key}'{', ascending=False' * descending})"
    order = f"by {key} [{DESCENDING if descending else ASCENDING}]"
    pattern = f"[sort {rows.said} {order}|{rows.said} [sorted|ordered] {order}]"
    if not rows.mask or draft.chance(0.2):
        count = draft.number(COUNTS)
        return (
            f"{code}.head({count})",
            f"{pattern} [and|then] [take|keep|show] [the|] first {count}",
        )
    return code, pattern


def _top(draft: Draft) -> tuple[str, str]:
    key, descending = draft.key(NUMBER_KEYS), draft.chance(0.7)
    end, most = ("top", HIGHEST) if descending else ("bottom", LOWEST)
    if draft.chance(0.3):
        name = draft.key(TEXT_KEYS)
        code = f"V0.loc[V0['{key}'].{'idxmax' if descending else 'idxmin'}(), '{name}']"
        return code, f"{name} [of the V0 row|of the row in V0|in V0] with [the|] [{most}] {key}"
    rows, count = _rows(draft, 0.5), draft.number(COUNTS)
    code = f"{rows.code}.{'nlargest' if descending else 'nsmallest'}({count}, '{key}')"
    pattern = f"{end} {count} {rows.said} by {key}"
    if not rows.mask and draft.chance(0.7):
        name = draft.key(TEXT_KEYS)
        return f"{code}['{name}']", f"{name} of [the|] {pattern}"
    return code, pattern


def _count(draft: Draft) -> tuple[str, str]:
    rows = _rows(draft, 1)
    match draft.say("rows|groups|head"):
        case "groups":
            key = draft.key(GROUP_KEYS)
            column = rows.column(f"'{key}'")
            pattern = f"count {rows.said} [by|per] {key}|{key} [value|] counts [for|in] {rows.said}"
            return f"{column}.value_counts()", pattern
        case "head":
            count = draft.number(COUNTS)
            return f"{rows.code}.head({count})", f"first {count} {rows.said}"
    return f"len({rows.code})", f"[count|how many|number of] {rows.said}"
