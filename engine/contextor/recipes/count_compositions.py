"""Compositions over a dict from keys to numbers."""

from contextor.recipes.conditions import on_value
from contextor.recipes.draft import COUNTS, Draft
from contextor.recipes.wording import ASCENDING, DESCENDING, HIGHEST, LOWEST


def over_counts(draft: Draft) -> tuple[str, str]:
    """The code and its wording pattern."""
    draft.variable("counts")
    return _filtered(draft) if draft.chance(0.6) else _ranked(draft)


def _filtered(draft: Draft) -> tuple[str, str]:
    condition = on_value(draft, "v", "[value|value|count]")
    items, values = (
        f"for {loop} if {condition.code}" for loop in ("k, v in V0.items()", "v in V0.values()")
    )
    which = f"[{condition.modifier}]"
    keys = f"[keys [of|in] V0|V0 keys] {which}"
    entries = f"[V0 [entries|items]|[entries|items] [of|in] V0] {which}"
    amounts = f"[V0 values|values [of|in] V0] {draft.say(condition.predicate).split(' ', 2)[2]}"
    return draft.rng.choice(
        [
            (f"[k {items}]", f"[|list|get] {keys}"),
            (f"[k {items}]", keys),
            (f"sorted(k {items})", f"sorted {keys}|{keys}, [sorted|alphabetically]"),
            (f"', '.join(k {items})", f"comma separated {keys}|join {keys} with commas"),
            (f"{{k: v {items}}}", f"[keep|only|keep only|dict of|] {entries}"),
            (
                f"{{k: v for k, v in V0.items() if {condition.opposite}}}",
                f"[drop|remove|filter out] {entries}",
            ),
            (f"sum(1 {values})", f"[count|how many|number of] [{keys}|{entries}|{amounts}]"),
            (f"sum(v {values})", f"[sum|sum of|total of|add up] {amounts}"),
            (f"any({condition.code} for v in V0.values())", f"[are there|] any {amounts}"),
        ]
    )


def _ranked(draft: Draft) -> tuple[str, str]:
    descending = draft.chance(0.65)
    reverse = ", reverse=True" * descending
    keys = f"sorted(V0, key=V0.get{reverse})"
    items = f"sorted(V0.items(), key=lambda x: x[1]{reverse})"
    if draft.chance(0.55):
        count = draft.number(COUNTS)
        end, most = ("top", HIGHEST) if descending else ("bottom", LOWEST)
        code, what = draft.rng.choice([(keys, "keys"), (items, "[items|entries|pairs]")])
        return f"{code}[:{count}]", (
            f"{end} {count} [{what} [of|in] V0|V0 {what}] by [value|count]"
            f"|{count} {what} [of|in] V0 with [the|] [{most}] [values|counts]"
        )
    order = f"by [value|value|count] [{DESCENDING if descending else ASCENDING}]"
    return draft.rng.choice(
        [
            (keys, f"[keys of V0|V0 keys] [sorted|ordered] {order}|sort V0 keys {order}"),
            (items, f"V0 [items|pairs] [sorted|ordered] {order}|sort V0 items {order}"),
            (f"dict({items})", f"V0 [sorted|ordered] {order} as a dict"),
        ]
    )
