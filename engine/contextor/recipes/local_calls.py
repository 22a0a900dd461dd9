"""Make up examples that call what the file itself defines.

    def send_invoice(customer, amount): ...
    customer = {}
    # send an invoice with amount 20    ->    send_invoice(customer, 20)

No recipe can teach this: the name and the order of the arguments have to be read from the file.
"""

import random

from contextor.recipes import call_words as words
from contextor.recipes.call_arguments import Argument, choose_argument, choose_option, mention
from contextor.recipes.call_scope import Scope
from contextor.recipes.call_signatures import Signature, make_signatures
from contextor.recipes.example import Example
from contextor.recipes.wording import say


def local_call(rng: random.Random) -> Example:
    place = rng.choices(["module", "function", "instance", "method", "new"], [40, 13, 19, 21, 7])[0]
    scope = _make_scope(rng, place)
    target = scope.signatures[0]
    if place == "new":
        code, comment = _construct(scope)
    elif target.is_predicate:
        code, comment = _filter(scope) if rng.random() < 0.65 else _ask(scope)
    elif len(target.parameters) == 1 and not target.verb and rng.random() < 0.5:
        code, comment = _rank(scope)
    elif target.parameters and rng.random() < (0.3 if len(target.parameters) == 1 else 0.06):
        code, comment = _rank(scope) if _is_measure(target) else _apply_to_each(scope)
    else:
        code, comment = _use_result(scope, *_call(scope))
    scope.add_distractors(target.parameters + scope.constructor)
    return Example(scope.write(), " ".join(comment.split()).replace(" ,", ","), code)


def _make_scope(rng: random.Random, place: str) -> Scope:
    signatures = make_signatures(rng, rng.choice([1, 2, 2, 3, 3, 4]))
    if place in ("module", "function"):
        return Scope(rng, place, signatures, "", "", ())
    noun = rng.choice([thing for thing in words.THINGS if thing not in signatures[0].parameters])
    role = rng.choice(words.ROLES) if rng.random() < 0.5 else ""
    instance = rng.choice(
        [role.lower() or noun, f"{noun}_{role.lower()}" if role else f"my_{noun}"]
    )
    count = {"new": rng.randint(0, 3), "instance": rng.randint(0, 2)}.get(place, 0)
    constructor = tuple(rng.sample(words.QUANTITIES + words.TEXTS, count))
    place = "module" if place == "new" else place
    return Scope(rng, place, signatures, instance, noun.title() + role, constructor)


def _is_measure(target: Signature) -> bool:
    noun = target.topic.split()[-1]
    is_computed = target.verb in ("get", "compute", "calculate", "calc", "estimate")
    return is_computed and noun in words.QUANTITIES and len(target.parameters) == 1


def _invoke(scope: Scope, *arguments: str) -> str:
    return f"{scope.receiver}{scope.signatures[0].name}({', '.join(arguments)})"


def _verb(scope: Scope) -> str:
    target, *others = scope.signatures
    return target.said_verb(scope.rng, tuple(other.verb for other in others))


def _topic(scope: Scope) -> str:
    """The nouns of the name: whole, turned around, or cut where no other function has them."""
    target, *others = scope.signatures
    if target.name == target.verb:
        return ""
    *modifiers, noun = target.topic.split()
    if modifiers and scope.rng.random() < 0.3:
        if modifiers[0] in words.THINGS and scope.rng.random() < 0.6:
            return say(scope.rng, f"[the|] {noun} of [the|] {modifiers[0]}")
        if all(noun not in other.name for other in others):
            return say(scope.rng, f"[the|] {noun}")
    return say(scope.rng, f"[the||] {target.topic}")


def _is_object(target: Signature) -> bool:
    """Whether the first parameter is what the verb acts on, as in `save_user(user)`."""
    if not (target.verb and target.parameters):
        return False
    return target.name == target.verb or target.topic == target.parameters[0]


def _call(scope: Scope) -> tuple[str, str]:
    rng, target = scope.rng, scope.signatures[0]
    arguments = [choose_argument(scope, parameter) for parameter in target.parameters]
    codes, comment = [argument.code for argument in arguments], _request(scope, arguments)
    if scope.place == "instance" and rng.random() < 0.45:
        owner = rng.choice([scope.instance, "the " + _spaced(scope.instance.removeprefix("my_"))])
        comment = say(rng, f"{comment} [on|in|via] {owner}|{owner}: {comment}")
    if target.option and rng.random() < 0.65:
        keyword, said = choose_option(rng, target.option)
        codes.append(keyword)
        comment += said
    return _invoke(scope, *codes), comment


def _request(scope: Scope, arguments: list[Argument]) -> str:
    rng, target = scope.rng, scope.signatures[0]
    if rng.random() < 0.1:
        lead = say(rng, f"[call|call|run|invoke] {target.name}")
        return f"{lead} {mention(rng, arguments, 'with|with|on|for')}"
    if _is_object(target):
        first, *rest = arguments
        # "save first" picks out save_user only while nothing else is saved.
        is_clear = all(other.verb != target.verb for other in scope.signatures[1:])
        is_enough = first.is_evident or target.name == target.verb
        is_enough = is_enough or (is_clear and rng.random() < 0.5)
        said = first.said if is_enough else f"{target.topic} {first.said}"
        return f"{_verb(scope)} {said} {mention(rng, rest, 'with|with|for|using')}"
    verb = _verb(scope) or say(rng, "|||get|compute|work out")
    if target.verb in ("get", "compute", "calculate", "calc") and rng.random() < 0.4:
        is_clear = all(other.topic != target.topic for other in scope.signatures[1:])
        verb = "" if is_clear and target.name != target.verb else verb
    return f"{verb} {_topic(scope)} {mention(rng, arguments, 'for|for|of|from|with|using')}"


def _use_result(scope: Scope, code: str, comment: str) -> tuple[str, str]:
    rng, is_nested = scope.rng, scope.place in ("function", "method")
    roll = rng.random()
    is_noun = comment.startswith((" ", "the "))
    if roll < 0.1:
        pattern = f"print {comment}" if is_noun else f"{comment}[ and|, then|,] print [the|] result"
        return f"print({code})", say(rng, pattern)
    if is_nested and roll < 0.28:
        pattern = f"return {comment}" if is_noun else f"{comment} and return [it|the result]"
        return f"return {code}", say(rng, pattern)
    return code, comment


def _construct(scope: Scope) -> tuple[str, str]:
    rng = scope.rng
    arguments = [choose_argument(scope, parameter) for parameter in scope.constructor]
    spaced = "".join(f" {c.lower()}" if c.isupper() else c for c in scope.class_name).strip()
    name = rng.choice([scope.class_name, spaced, spaced])
    article = "an" if spaced[0] in "aeio" else "a"
    lead = say(
        rng, f"[create|make|build|construct] [{article}|a new|] {name}|[new|instantiate] {name}"
    )
    code = f"{scope.class_name}({', '.join(argument.code for argument in arguments)})"
    return code, f"{lead} {mention(rng, arguments, 'with|with|from|for')}"


def _define_list(scope: Scope) -> tuple[str, str]:
    """A list of values for the first parameter: the code that reads it, and its name."""
    rng, noun = scope.rng, scope.signatures[0].parameters[0]
    name = words.plural(noun) if rng.random() < 0.8 else rng.choice(["items", "values", "data"])
    while not scope.is_free(name) or name in scope.signatures[0].parameters:
        name = f"{rng.choice(words.MODIFIERS)}_{words.plural(noun)}"
    values = ", ".join(words.literal(rng, noun) for _ in range(rng.randint(0, 2)))
    return scope.define(name, f"[{values}]"), name


def _apply_to_each(scope: Scope) -> tuple[str, str]:
    rng, target = scope.rng, scope.signatures[0]
    items, name = _define_list(scope)
    rest = [choose_argument(scope, parameter) for parameter in target.parameters[1:]]
    item = "item" if "x" in scope.variables else "x"
    call = _invoke(scope, item, *(argument.code for argument in rest))
    each = f"[each of|all|all the|every one of] {name}"
    if name == words.plural(target.parameters[0]):
        each += f"|[each|every] {target.parameters[0]} [|in {name}]"
    if rng.random() < 0.3:
        pattern = f"[apply {target.name} to|[call|run] {target.name} on] [{each}]"
        pattern += f"|map {target.name} over {name}"
    elif _is_object(target) and (target.parameters[0][:-1] in name or target.name == target.verb):
        pattern = f"{_verb(scope)} [{each}]"
    else:
        pattern = f"{_verb(scope)} {_topic(scope)} [for|for|of] [{each}]"
    comment = f"{say(rng, pattern)} {mention(rng, rest, 'with|using')}"
    if target.verb and target.verb not in words.PRODUCING_VERBS and not comment.startswith("map"):
        return f"for {item} in {items}:\n    {call}", comment
    return f"[{call} for {item} in {items}]", comment


def _filter(scope: Scope) -> tuple[str, str]:
    target = scope.signatures[0]
    items, name = _define_list(scope)
    test, quality = _invoke(scope, "x"), target.topic
    those = f"[{quality} {name}|{name} that are {quality}]"
    kept = f"[x for x in {items} if {test}]"
    code, pattern = scope.rng.choice(
        [
            (kept, f"[keep|only|keep only|get|] {those}"),
            (kept, f"filter {name} [by|with|using] {target.name}|{name} that pass {target.name}"),
            (
                f"[x for x in {items} if not {test}]",
                f"[drop|remove] {those}|{name} that are not {quality}",
            ),
            (f"sum(1 for x in {items} if {test})", f"[count|how many|number of] {those}"),
            (f"all({test} for x in {items})", f"[are|check] all {name} {quality}"),
            (f"any({test} for x in {items})", f"[are there|] any {those}"),
        ]
    )
    return code, say(scope.rng, pattern)


def _ask(scope: Scope) -> tuple[str, str]:
    target = scope.signatures[0]
    argument = choose_argument(scope, target.parameters[0])
    said, quality = argument.said, target.topic
    pattern = f"is {said} {quality}|[check if|check whether|whether|check] {said} is {quality}"
    return _invoke(scope, argument.code), say(scope.rng, pattern)


def _rank(scope: Scope) -> tuple[str, str]:
    target = scope.signatures[0]
    items, name = _define_list(scope)
    key, call = f"key={scope.receiver}{target.name}", _invoke(scope, "x")
    noun = target.parameters[0]
    one = f"[the|] {noun} [in {name}|]" if name == words.plural(noun) else f"the item in {name}"
    by = f"[{target.topic}|{target.topic}|{target.name}]"
    code, pattern = scope.rng.choice(
        [
            (f"sorted({items}, {key})", f"[sort|order] {name} by {by}|{name} sorted by {by}"),
            (
                f"sorted({items}, {key}, reverse=True)",
                f"sort {name} by {by}[ descending|, highest first]",
            ),
            (f"max({items}, {key})", f"{one} with [the|] [highest|largest] {by}"),
            (f"min({items}, {key})", f"{one} with [the|] [lowest|least] {by}"),
            (f"sum({call} for x in {items})", f"[total|sum of] {by} [of|over|for all] {name}"),
            (f"[{call} for x in {items}]", f"{by} [of|for] each of {name}"),
        ]
    )
    return code, say(scope.rng, pattern)


def _spaced(name: str) -> str:
    return name.replace("_", " ")
