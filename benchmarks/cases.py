"""The development cases, each as the file that a user would have open."""

import ast
import json
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from textwrap import indent
from typing import Any

from contextor.context.lines import indent_of, plain_lines
from contextor.evaluation.packages import comments_in, read_packages
from contextor.recipes.call_words import THINGS

Case = dict[str, Any]
_OTHER_MODULES = 8
_LONGEST_FILE = 60_000
_PLAIN_NOUNS = (
    *("list", "size", "file", "date", "count", "words", "key", "line", "total", "name"),
    *("values", "string", "number", "folder", "text", "items", "length", "path"),
)
_VERBS, _VALUES = ("get", "load", "make", "read"), ("0", "'a'", "[2, 5]", "{}")


def read_cases(name: str) -> list[Case]:
    lines = Path(__file__).with_name(f"{name}.jsonl").read_bytes().splitlines()
    return [json.loads(line) | {"set": name, "number": n} for n, line in enumerate(lines)]


def cases_in_workspaces() -> list[Case]:
    """Each among other cases' modules. One on own code comes twice: in its file, and in another."""
    own = read_cases("own_code_dev")
    cases = [*read_cases("everyday_dev"), *read_cases("remarks")]
    cases += [c | {"setup": f"{c['definitions']}\n{c['setup']}", "set": "in_file"} for c in own]
    cases += map(_in_another_file, own)
    whole_files = [case for case in read_cases("everyday_dev") if "parameters" not in case]
    cases += map(_crowded, whole_files[::3])
    for case in cases:
        others = random.Random(case["comment"]).sample(own, _OTHER_MODULES)
        modules = {f"{other['module']}.py": other["definitions"] for other in others}
        modules.pop(f"{case.get('module')}.py", None)
        case["modules"] = modules | case.get("modules", {})
    return [file_of(case) | case for case in cases]


def package_comments(data: Path, split: str, count: int) -> list[Case]:
    """Each in its own file, with the empty line that Enter makes. As many from each package."""
    packages, cases = read_packages(data, split), []
    for package in packages:
        found = [f for f in islice(comments_in(package), 3000) if len(f.file_text) < _LONGEST_FILE]
        share = min(len(found), -(-count // len(packages)))
        for (comment, _, last), text in random.Random(0).sample(found, share):
            lines = plain_lines(text)
            lines.insert(last + 1, indent_of(lines[last]))
            cases.append({"comment": comment, "text": "\n".join(lines), "line": last})
    return [case | {"set": "packages", "number": n} for n, case in enumerate(cases)]


def with_other_endings(case: Case) -> Iterator[tuple[str, str]]:
    """The file as it is, and with other things under the comment. Each has a label."""
    text, line = case["text"], case["line"]
    lines = text.split("\n")
    yield "as_is", text
    if case["set"] == "packages":
        yield "cut", "\n".join(lines[: line + 2])
    elif "reference" in case:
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
