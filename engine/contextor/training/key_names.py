"""Make a comment's word for a key differ from the key, so that the model reads the file for it."""

import random
import re
from dataclasses import replace

from contextor.recipes import call_words
from contextor.recipes.corpus import Slot

_ALIKE = """
    price cost unit_price amount fee
    qty quantity count units
    age age_years years
    score points rating grade marks
    name title label username full_name
    stock in_stock inventory on_hand
    created created_at date timestamp
    weight weight_kg mass kg
    salary pay wage income
    active is_active enabled
    done completed finished is_done
    duration seconds minutes length
    size size_bytes bytes
    distance km miles dist
"""
_OTHER_NAMES = {name: line.split() for line in _ALIKE.splitlines() for name in line.split()[:2]}
_ENDINGS = ("id", "name", "code", "value", "at", "count", "usd")


def with_other_key_names(
    rng: random.Random, code: str, slots: dict[str, Slot], phrasing: str
) -> tuple[str, dict[str, Slot]]:
    """The cheapest may mean `price` in one file and `cost` in another."""
    members = [member for slot in slots.values() for member in slot.members]
    new = {
        old: rng.choice(_OTHER_NAMES[old])
        for old in members
        if old in _OTHER_NAMES and old not in phrasing and rng.random() < 0.7
    }
    if len({*members, *new.values()}) < len(set(members)) + len(new):
        return code, slots
    for old, name in new.items():
        code = re.sub(rf"(?<=['.]){old}\b(?!\()", name, code)
    return code, {
        name: replace(slot, members=tuple(new.get(member, member) for member in slot.members))
        for name, slot in slots.items()
    }


def loosely_mentioned_key(rng: random.Random, key: str) -> tuple[str, str]:
    """A key, and what a comment calls it."""
    luck = rng.random()
    if not key.isidentifier():
        return key, key
    if "_" in key:
        return key, key.replace("_", " ") if luck < 0.6 else key
    if luck < 0.22 and not key.endswith(("s", "ed", "ve")):
        return key, key[:-1] + "ies" if re.search("[^aeo]y$", key) else key + "s"
    if luck > 0.86:
        prefix, ending = rng.choice(call_words.MODIFIERS), rng.choice(_ENDINGS)
        longer = f"{prefix}_{key}" if luck > 0.91 else f"{key}_{ending}"
        return longer, rng.choice((key, longer.replace("_", " ")))
    return key, key
