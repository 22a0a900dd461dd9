"""The development cases, each as the file that a user would have open."""

import ast
import json
import random
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import Any

from contextor.context.lines import indent_of
from contextor.recipes.call_words import THINGS

Case = dict[str, Any]
_PLAIN_SETS = (
    *("everyday_dev", "blocks_dev", "applications_dev", "queries_dev", "questions_dev"),
    *("careful_dev", "remarks"),
)
_OTHER_MODULES = 8
_PLAIN_NOUNS = (
    *("list", "size", "file", "date", "count", "words", "key", "line", "total", "name"),
    *("values", "string", "number", "folder", "text", "items", "length", "path"),
)
_VERBS, _VALUES = ("get", "load", "make", "read"), ("0", "'a'", "[2, 5]", "{}")


def read_cases(name: str) -> list[Case]:
    """A line is a case, or a module with several `cases`. Those have one number."""
    rows = map(json.loads, Path(__file__).with_name(f"{name}.jsonl").read_bytes().splitlines())
    return [
        row | case | {"set": name, "number": number}
        for number, row in enumerate(rows)
        for case in row.pop("cases", [{}])
    ]


def cases_in_workspaces() -> list[Case]:
    """Half are among other cases' modules. One on own code is there in its file, and in another."""
    own = read_cases("own_code_dev")
    cases = [case for name in _PLAIN_SETS for case in read_cases(name)]
    cases += [c | {"setup": f"{c['definitions']}\n{c['setup']}", "set": "in_file"} for c in own]
    cases += map(_in_another_file, own)
    whole_files = [case for case in read_cases("everyday_dev") if "parameters" not in case]
    cases += map(_crowded, whole_files[::3])
    for case in cases:
        rng = random.Random(case["comment"])
        others = rng.sample(own, rng.choice([0, _OTHER_MODULES]))
        modules = {f"{other['module']}.py": other["definitions"] for other in others}
        modules.pop(f"{case.get('module')}.py", None)
        case["modules"] = modules | case.get("modules", {})
    return [file_of(case) | case for case in cases]


def with_other_endings(case: Case) -> Iterator[tuple[str, str]]:
    """The file as it is, and with other things under the comment. Each has a label."""
    text, line = case["text"], case["line"]
    lines = text.split("\n")
    yield "as_is", text
    if "check" in case:
        margin, rng = indent_of(lines[line]), random.Random(case["comment"])
        names = [n.id for n in ast.walk(ast.parse(case["setup"])) if isinstance(n, ast.Name)]
        name = rng.choice(names or ["result"])
        other = rng.choice(_NEXT_STEPS).format(name)
        for label, code in (("other_code", other), ("done", case["reference"])):
            yield label, text + "\n\n" + "".join(f"{margin}{s}\n" for s in code.split("\n"))


_NEXT_STEPS = (
    *("print({})", "save({})", "result = process({})", "if not {}:\n    raise ValueError('empty')"),
    *("logger.info('finished %s', {})", "print('done')", "report = build_report(result)"),
    *("for item in {}:\n    handle(item)", "time.sleep(1)", "output.append({})", "count += 1"),
)


def _crowded(case: Case) -> Case:
    """Under many unrelated names that have everyday words in them, and mostly in a function."""
    rng = random.Random(case["comment"])
    names = dict.fromkeys(f"{rng.choice(THINGS)}_{rng.choice(_PLAIN_NOUNS)}" for _ in range(50))
    lines = [
        f"def {rng.choice(_VERBS)}_{name}({item}):\n    return {item}\n"
        if (item := rng.choice(("", "", "", "item", "data")))
        else f"{name} = {rng.choice(_VALUES)}\n"
        for name in names
    ]
    crowded = case | {"set": "crowded", "setup": "".join(lines) + case["setup"]}
    if rng.random() < 0.3:
        return crowded
    text = "".join(lines) + "\n\ndef run():\n" + indent(file_of(case)["text"], "    ")
    return crowded | {"text": text, "line": text.count("\n")}


def file_of(case: Case) -> Case:
    text = f"{case['setup'].rstrip()}\n\n# {case['comment']}"
    if "parameters" in case:  # The setup gives their values, and the model doesn't see it.
        text = f"def f({', '.join(case['parameters'])}):\n    # {case['comment']}"
    return {"text": text, "line": text.count("\n")}


def _in_another_file(case: Case) -> Case:
    """The file imports only what its own lines need."""
    module, body = case["module"], ast.parse(case["definitions"]).body
    used = {n.id for n in ast.walk(ast.parse(case["setup"])) if isinstance(n, ast.Name)}
    lines = [ast.unparse(s) for s in body if isinstance(s, ast.Import | ast.ImportFrom)]
    targets = (s.targets[0] if isinstance(s, ast.Assign) else s for s in body)
    names = (getattr(target, "name", getattr(target, "id", "")) for target in targets)
    lines += [f"from {module} import {name}" for name in names if name in used]
    others = f"import {module} as _m\nglobals().update(vars(_m) | globals())\n"
    return case | {
        "set": "in_workspace",
        "setup": "\n".join([*lines, case["setup"]]),
        "check": others + case["check"],
        "modules": {f"{module}.py": case["definitions"]},
    }
