"""Give a computed value a name, and keep new names from hiding ones that are in use.

# total price of the orders
sum(x["price"] for x in orders)   →   total_price = sum(x["price"] for x in orders)
"""

import ast
import re
from collections.abc import Container
from itertools import count

from contextor.checks.effects import computes_a_value
from contextor.checks.libraries import LIBRARIES
from contextor.checks.names import bound_names, free_names, rename
from contextor.checks.printing import unparsed
from contextor.checks.rejection import Rejected
from contextor.checks.surroundings import Surroundings
from contextor.checks.value_names import names_for
from contextor.context.place import FUNCTIONS
from contextor.grammar.tokens import is_identifier
from contextor.retrieval.terms import text_terms

_RECEIVERS = ("self", "cls", "mcs", "mcls", "metacls")


def name_the_value(module: ast.Module, around: Surroundings, has_value: bool | None) -> str:
    """Returns the name if it was made up here, so that a better one may replace it."""
    last, wanted = module.body[-1], _wanted_name(module, around)
    if not isinstance(last, ast.Expr):
        if wanted and (own := new_target(module, around.visible)):
            rename(module, own, wanted)
        return ""
    if not (_has_a_value(last.value, around) if has_value is None else has_value):
        return ""
    taken = around.in_use | LIBRARIES.keys() | _all_names(module)
    ideas = list(filter(is_identifier, names_for(last.value)))
    name = next((idea for idea in ideas if idea not in taken), None) or _numbered(ideas[0], taken)
    assignment = ast.Assign([ast.Name(wanted or name, ast.Store())], last.value)
    module.body[-1] = ast.fix_missing_locations(assignment)
    return "" if wanted else name


def new_target(module: ast.Module, visible: Container[str]) -> str:
    """The new variable that the last statement sets, if that is all it does."""
    match module.body[-1]:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return "" if name in visible else name
    return ""


def _wanted_name(module: ast.Module, around: Surroundings) -> str:
    """The one that the comment gives, or else one that the code below needs."""
    names, given = _all_names(module), around.given_name
    if is_identifier(given) and given not in around.taken:
        # It may be a folder's or a column's, and then the code has it.
        return "" if re.search(rf"\b{given}\b(?!\.\w)", unparsed(module)) else given
    if names.intersection(around.needed) or new_target(module, ()) in around.marked:
        return ""
    words = text_terms(" ".join([new_target(module, ()), *around.mentioned]))
    return max(around.needed, key=lambda name: len(words & text_terms(name)), default="")


def avoid_hiding(module: ast.Module, around: Surroundings) -> None:
    """A name may be rebound only if the comment gives it, or the code updates it."""
    updated = {name.id for name in free_names(module)}
    for name in sorted(set(bound_names(module)) & around.taken):
        new_name = _numbered(name, around.in_use | _all_names(module))
        if name in updated and around.is_a_definition(name):
            _retarget(module, name, new_name)
            continue
        is_meant = name in updated or (
            name in around.mentioned | around.spelled_out and not around.is_a_definition(name)
        )
        is_outer = around.is_in_function and name in around.visible and name not in around.own
        if is_meant and is_outer and name in updated | around.read_here:
            raise Rejected(f"assigning {name} would hide the one outside the function")
        if name in updated:
            continue
        if _is_defined(module, name):
            raise Rejected(f"{name} is defined already")
        if not is_meant:
            rename(module, name, new_name)


def give_methods_self(module: ast.Module) -> None:
    """For code that goes into a class's body."""
    for method in module.body:
        if isinstance(method, FUNCTIONS) and not method.decorator_list:
            parameters = method.args.posonlyargs or method.args.args
            if not parameters or parameters[0].arg not in _RECEIVERS:
                parameters.insert(0, ast.arg("self"))


def check_target(module: ast.Module, around: Surroundings) -> None:
    """In a function, a begun `n = ` makes `n` local, so the value can't read an outer `n`."""
    reads_it = any(name.id == around.target for name in free_names(module))
    if reads_it and around.is_in_function and around.target not in around.own:
        raise Rejected(f"assigning {around.target} hides the one that its value needs")


def _retarget(module: ast.Module, name: str, new_name: str) -> None:
    """`sum = sum(xs)` becomes `sum_2 = sum(xs)`."""
    match module.body:
        case [ast.Assign(targets=[ast.Name() as target])]:
            target.id = new_name
        case _:
            raise Rejected(f"assigning {name} would hide its definition")


def _has_a_value(node: ast.expr, around: Surroundings) -> bool:
    call = node.value if isinstance(node, ast.Await) else node
    if isinstance(call, ast.Call):
        owner, _, name = ast.unparse(call.func).rpartition(".")
        symbol = around.symbols.get(owner)
        is_users_own = owner in ("", "self") or (symbol and symbol.type == "object")
        if is_users_own and name in around.procedures | around.functions:
            return name in around.functions
    return computes_a_value(node)


def _numbered(name: str, taken: Container[str]) -> str:
    return next(new for number in count(2) if (new := f"{name}_{number}") not in taken)


def _all_names(module: ast.Module) -> set[str]:
    return {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}


def _is_defined(module: ast.Module, name: str) -> bool:
    """By `def`, `class` or `import`, where another name would not be what was asked for."""
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.alias
    return any(isinstance(node, kinds) and name in bound_names(node) for node in ast.walk(module))
