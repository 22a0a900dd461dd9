"""The start of a list composition: a collection, perhaps filtered, and what its items offer."""

from dataclasses import dataclass, replace

from contextor.recipes import conditions
from contextor.recipes.conditions import Condition
from contextor.recipes.draft import GROUP_KEYS, NUMBER_KEYS, TEXT_KEYS, Draft

_ANY_LIST = (
    "records|records|records|objects|objects|numbers|numbers|strings|strings|[pairs|records]"
)
FIELD_ACCESS = {"records": "x['{}']", "objects": "x.{}"}


@dataclass(frozen=True)
class Value:
    """Something worked out from each item."""

    code: str
    pattern: str = "{}"  # Its wording, with `{}` for the items.
    noun: str = ""  # Its name after "by" or "highest".

    def of(self, things: str) -> str:
        return f"[{self.pattern.replace('{}', things)}]"


@dataclass(frozen=True)
class Selection:
    draft: Draft
    type: str
    said: str = "V0"
    test: str = ""

    @property
    def item(self) -> str:
        return "s" if self.type == "strings" else "x"

    def each(self, code: str) -> str:
        """The inside of a comprehension."""
        return f"{code} for {self.item} in V0" + (f" if {self.test}" if self.test else "")

    def argument(self, code: str = "", *, alone: bool = True) -> str:
        """An iterable to pass to a function; beside other arguments a generator needs brackets."""
        code = code or self.item
        if code == self.item and not self.test:
            return "V0"
        return self.each(code) if alone else f"({self.each(code)})"

    def key(self, value: Value) -> str:
        if value.code in ("len(s)", "abs(x)"):
            return f"key={value.code[:3]}"
        return f"key=lambda {self.item}: {value.code}"

    def condition(self) -> Condition:
        if self.type in FIELD_ACCESS:
            return conditions.on_fields(self.draft, FIELD_ACCESS[self.type])
        if self.type == "pairs":
            return conditions.on_value(self.draft, "x[1]", "second [item|element|value]")
        on_item = conditions.on_string if self.type == "strings" else conditions.on_number
        return on_item(self.draft, self.item)

    def filtered(self, probability: float = 1) -> "Selection":
        if not self.draft.chance(probability):
            return self
        first = self.condition()
        if self.type in FIELD_ACCESS and self.draft.chance(0.1):
            second = self.condition()
            said = self.draft.say(f"V0 [{first.modifier}] and [{second.modifier}]")
            for opening in ("where", "whose", "with"):
                if said.startswith(f"V0 {opening} "):
                    said = said.replace(f" and {opening} ", " and ")
            return replace(self, said=said, test=f"{first.code} and {second.code}")
        is_negative = "not" in first.code or "!=" in first.code or "non" in first.adjective
        if self.draft.chance(0.08) and not is_negative:  # Nobody writes a double negative.
            said = self.draft.say(f"V0 [except|excluding|skipping] those [{first.modifier}]")
            return replace(self, said=said, test=first.opposite)
        return replace(self, said=first.describe(self.draft, "V0"), test=first.code)

    def field(self, keys: tuple[str, ...]) -> Value:
        key = self.draft.key(keys)
        pattern = f"{key} [of|of|of|of the|of all|for|from] {{}}"
        return Value(FIELD_ACCESS[self.type].format(key), pattern, key)

    def measure(self) -> Value:
        """A number to rank items by."""
        if self.type in FIELD_ACCESS:
            return self.field(NUMBER_KEYS)
        if self.type == "strings":
            return Value("len(s)", "[length|lengths] of {}", "length")
        if self.type == "pairs":
            return Value("x[1]", "second [items|elements|values] of {}", "second [item|element]")
        return Value("abs(x)", "absolute values of {}", "[absolute value|magnitude]")

    def number(self) -> Value:
        if self.type != "numbers":
            return self.measure()
        if self.test and self.draft.chance(0.6):
            return Value("x")
        return self.draft.rng.choice([Value("x ** 2", "squares of {}|squared {}"), self.measure()])

    def text(self) -> Value:
        if self.type in FIELD_ACCESS:
            return self.field(self.draft.rng.choice([TEXT_KEYS, GROUP_KEYS]))
        if self.type == "pairs":
            return Value("x[0]", "first [items|elements] of {}")
        if self.test and self.draft.chance(0.4):
            return Value("s")
        return self.draft.rng.choice(
            [
                Value("s.lower()", "[lowercase|lowercased] {}"),
                Value("s.upper()", "[uppercase|uppercased] {}"),
                Value("s.strip()", "[stripped|trimmed] {}"),
                Value("s.title()", "[title case|title-cased] {}"),
                Value("s[0]", "first [letter|letters|char] of {}"),
            ]
        )

    def value(self) -> Value:
        return self.number() if self.type == "numbers" or self.draft.chance(0.2) else self.text()


def select(draft: Draft, types: str = _ANY_LIST) -> Selection:
    """`types` is a wording pattern."""
    type_ = draft.say(types)
    draft.variable(type_)
    return Selection(draft, type_)
