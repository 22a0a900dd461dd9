"""The filter step of a composition: a test on one item, and the ways of saying it."""

from dataclasses import dataclass

from contextor.recipes import draft as words
from contextor.recipes.draft import Draft

_COMPARISONS = {
    ">": "over|above|greater than|more than|higher than|bigger than|larger than|>|over|above",
    "<": "under|below|less than|lower than|smaller than|<|under|below",
    ">=": "at least|at least|>=|no less than|at or above",
    "<=": "at most|at most|<=|no more than|up to",
}
_OPPOSITES = {">": "<=", "<": ">=", ">=": "<", "<=": ">", "==": "!=", "!=": "=="}


@dataclass(frozen=True)
class Condition:
    """All but the two pieces of code are wording patterns."""

    code: str
    opposite: str
    modifier: str  # users *with age over 18*
    predicate: str  # every user *has age over 18*
    adjective: str = ""  # *active* users

    def describe(self, draft: Draft, things: str) -> str:
        if self.adjective and draft.chance(0.6):
            return draft.say(f"[{self.adjective}] {things}")
        return draft.say(f"{things} [{self.modifier}]")


def comparison(draft: Draft) -> tuple[str, str, str]:
    """An operator, the bound it compares with, and the words for both."""
    operator = draft.rng.choice([">", ">", ">", "<", "<", ">=", "<="])
    if draft.chance(0.25):
        bound = draft.variable("int", words.LIMITS)
    else:
        bound = draft.number(words.THRESHOLDS)
    if operator in (">=", "<=") and draft.chance(0.2):
        return operator, bound, f"{bound} or {'more' if operator == '>=' else 'less'}"
    return operator, bound, draft.say(f"[{_COMPARISONS[operator]}] {bound}")


def on_number(draft: Draft, item: str) -> Condition:
    match draft.say("compare|compare|compare|compare|parity|parity|sign|multiple|range|present"):
        case "parity":
            word, rest = draft.rng.choice([("even", 0), ("odd", 1)])
            return _quality(f"{item} % 2 == {rest}", f"{item} % 2 == {1 - rest}", word)
        case "sign":
            signs = [(">", "positive"), ("<", "negative"), ("!=", "[nonzero|non-zero]")]
            operator, word = draft.rng.choice([*signs, (">=", "non-negative")])
            return _quality(*_tests(item, operator, "0"), word)
        case "multiple":
            divisor = draft.number(words.COUNTS)
            return _state(*_tests(f"{item} % {divisor}", "==", "0"), f"divisible by {divisor}")
        case "range":
            low, high = draft.number(("1", "2", "5", "10")), draft.number(("20", "50", "99"))
            code = f"{low} <= {item} <= {high}"
            return _state(code, f"not {code}", f"between {low} and {high}")
        case "present":
            return Condition(
                f"{item} is not None",
                f"{item} is None",
                "that are not None",
                "is not None",
                "non-None",
            )
    operator, bound, said = comparison(draft)
    return _state(*_tests(item, operator, bound), said)


def on_string(draft: Draft, item: str) -> Condition:
    match draft.say("length|length|fragment|fragment|fragment|quality|quality"):
        case "fragment":
            code, opposite, doing, does = _fragment(draft, item)
            plural = does.replace("s ", " ", 1)
            return Condition(code, opposite, f"{doing}|{doing}|that {plural}", does)
        case "quality":
            suffix, word = draft.rng.choice(
                [
                    ("", "[non-empty|nonempty]"),
                    (".strip()", "[non-blank|nonblank]"),
                    (".isdigit()", "[numeric|digit-only]"),
                    (".isupper()", "[uppercase|all caps]"),
                    (".isalpha()", "alphabetic"),
                ]
            )
            return _quality(item + suffix, f"not {item}{suffix}", word)
    size = draft.number(words.COUNTS)
    unit = "[chars|characters|letters]"
    operator, said = draft.rng.choice(
        [
            (">", f"[longer than {size} [{unit}|]|[over|more than] {size} {unit} long]"),
            ("<", f"[shorter than {size} [{unit}|]|under {size} {unit} [long|]]"),
            (">=", f"at least {size} {unit} [long|]"),
            ("<=", f"[at most|no longer than] {size} {unit}"),
            ("==", f"[exactly {size} {unit} [long|]|of length {size}]"),
        ]
    )
    return _state(*_tests(f"len({item})", operator, size), said)


def on_fields(draft: Draft, access: str) -> Condition:
    """`access` is the code for a field, with `{}` for its key."""
    match draft.say("compare|compare|compare|equal|equal|flag|flag|flag|fragment|present"):
        case "equal":
            key = draft.key(words.GROUP_KEYS)
            is_variable = draft.chance(0.3)
            value = (
                draft.variable("str", words.WANTED) if is_variable else draft.string(words.LABELS)
            )
            if draft.chance(0.2):
                tests = _tests(access.format(key), "!=", value)
                return having(*tests, key, f"[not|other than] {value}")
            tests = _tests(access.format(key), "==", value)
            modifier = (
                f"with {key} [||equal to|=] {value}|[where|whose] {key} [is|is|equals|==] {value}"
            )
            return Condition(*tests, modifier, f"has {key} {value}")
        case "flag":
            key = draft.key(words.FLAG_KEYS)
            flag = access.format(key)
            if draft.chance(0.3):
                modifier = f"[that are not|that aren't|not] {key}|where {key} is false"
                return Condition(f"not {flag}", flag, modifier, f"is not {key}")
            modifier = f"[that are|that are|which are|marked] {key}|where {key} [is true|is set|]"
            return Condition(flag, f"not {flag}", modifier, f"is {key}", key)
        case "fragment":
            key = draft.key(words.TEXT_KEYS)
            code, opposite, doing, does = _fragment(draft, access.format(key))
            modifier = f"[whose|where] {key} {does}|with {key} {doing}"
            return Condition(code, opposite, modifier, f"has {key} {doing}")
        case "present":
            key = draft.key(words.TEXT_KEYS)
            field = access.format(key)
            if draft.chance(0.4):
                modifier = f"[without|with no|with empty] {key}"
                return Condition(f"not {field}", field, modifier, f"has no {key}")
            modifier = f"[that have [a|]|with a|with non-empty] {key}"
            return Condition(field, f"not {field}", modifier, f"has a {key}")
    key = draft.key(words.NUMBER_KEYS)
    operator, bound, said = comparison(draft)
    return having(*_tests(access.format(key), operator, bound), key, said)


def on_value(draft: Draft, item: str, noun: str) -> Condition:
    """A test on the numeric half of a pair or of a dict's item."""
    operator, bound, said = comparison(draft)
    return having(*_tests(item, operator, bound), noun, said)


def having(code: str, opposite: str, noun: str, said: str) -> Condition:
    modifier = f"with {noun} {said}|with {noun} {said}|[where|whose] {noun} is {said}"
    return Condition(code, opposite, modifier, f"has {noun} {said}")


def _tests(left: str, operator: str, right: str) -> tuple[str, str]:
    return f"{left} {operator} {right}", f"{left} {_OPPOSITES[operator]} {right}"


def _state(code: str, opposite: str, said: str) -> Condition:
    return Condition(code, opposite, f"[||that are] {said}", f"is {said}")


def _quality(code: str, opposite: str, word: str) -> Condition:
    return Condition(code, opposite, f"[that|that|which] are {word}", f"is {word}", word)


def _fragment(draft: Draft, text: str) -> tuple[str, str, str, str]:
    """The test, its opposite, and its wording as a participle and as a verb."""
    part = (
        draft.variable("str", words.WANTED) if draft.chance(0.2) else draft.string(words.FRAGMENTS)
    )
    if draft.chance(0.4):
        doing, does = f"containing {part}", f"contains {part}"
        return f"{part} in {text}", f"{part} not in {text}", doing, does
    method, doing, does = draft.rng.choice(
        [
            ("startswith", "starting with", "starts with"),
            ("startswith", "beginning with", "begins with"),
            ("endswith", "ending with", "ends with"),
            ("endswith", "ending in", "ends in"),
        ]
    )
    code = f"{text}.{method}({part})"
    return code, f"not {code}", f"{doing} {part}", f"{does} {part}"
