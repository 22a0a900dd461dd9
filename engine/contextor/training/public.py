"""Make a training example of a public row.

A row has no file around it. It gets a made-up one most of the time, and none otherwise, or the
model would learn that a scope means a recipe.
"""

import ast
import random
import re

from contextor.checks.item_names import with_usual_item_name
from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import BUILTINS, free_names, rename
from contextor.context.compiling import parse_quietly
from contextor.evaluation.rows import Row
from contextor.recipes.example import Example
from contextor.recipes.slot_types import SLOT_TYPES
from contextor.training.scenes import Variable, fresh_name, scene

_ALIASES = {"numpy": "np", "pandas": "pd"}
_TYPE_HINTS = {
    "dataframe": r"df|data ?frame",
    "dict": r"dict",
    "array": r"arr|matrix",
    "list": r"lst|list",
    "str": r"str",
    "tuple": r"tpl|tuple",
}


def tidy(row: Row) -> Row | None:
    """As it would be written under a comment: no imports, and no `return` around the answer."""
    module = parse_quietly(row.snippet)
    body = [s for s in module.body if not isinstance(s, ast.Import | ast.ImportFrom)] or module.body
    if not body:
        return None
    last = body[-1]
    if isinstance(last, ast.Return) and last.value and not row.intent.lower().startswith("return"):
        repeats = len(body) > 1 and isinstance(last.value, ast.Name)
        body[-1:] = [] if repeats else [ast.Expr(last.value)]
    module.body = body
    for node in ast.walk(module):
        if isinstance(node, ast.Constant):
            node.kind = None
        elif isinstance(node, ast.Name):
            node.id = _ALIASES.get(node.id, node.id)
    return row._replace(snippet=with_usual_item_name(ast.unparse(module), row.intent))


def public_example(rng: random.Random, row: Row, made_up_files: float) -> Example:
    module, comment = parse_quietly(row.snippet), row.intent
    has_scope, is_renamed = rng.random() < made_up_files, rng.random() < 0.6
    called = {node.func for node in ast.walk(module) if isinstance(node, ast.Call)}
    taken = set(re.findall(r"\w+", f"{row.snippet} {comment}"))
    variables = []
    for name in dict.fromkeys(n.id for n in free_names(module) if n not in called):
        is_marked = f"`{name}`" in comment or f"'{name}'" in comment
        if (name in BUILTINS or name in LIBRARIES or name == "self") and not is_marked:
            continue
        type_ = _guess_type(name, comment)
        # CodeInsight numbers its variables (`lst0`), which no user does.
        is_numbered = re.fullmatch(r"[a-z_]+\d", name) and re.search(rf"\b{name}\b", comment)
        if is_numbered or (is_marked and is_renamed and name not in LIBRARIES):
            new = fresh_name(rng, SLOT_TYPES[type_ or "any"].names, taken)
            written = f"`{new}`" if rng.random() < (0.5 if has_scope else 0.85) else new
            pattern = rf"[`']?\b{name}\b[`']?" if is_numbered else rf"[`']{name}[`']"
            comment = re.sub(pattern, written, comment)
            rename(module, name, new)
            name = new
        variables.append(Variable(name, type_ if rng.random() < 0.5 else None))
    code = ast.unparse(module)
    return Example(scene(rng, variables, comment, code, taken) if has_scope else "", comment, code)


def _guess_type(name: str, comment: str) -> str | None:
    word_before = re.search(rf"(\w+) [`']?{name}\b", comment)
    for clue in (name.lower(), word_before[1].lower() if word_before else ""):
        for type_, hint in _TYPE_HINTS.items():
            if re.match(rf"(my_?)?({hint})", clue):
                return type_
    return None
