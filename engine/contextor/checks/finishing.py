"""Take a candidate through every check but the gate, which costs a compilation of the file."""

import ast
from dataclasses import dataclass

from contextor.checks.attributes import check_attributes
from contextor.checks.effects import computes_a_value
from contextor.checks.imports import fit_imports
from contextor.checks.names import BUILTINS, bound_names, free_names
from contextor.checks.naming import avoid_hiding, name_the_value
from contextor.checks.printing import print_code
from contextor.checks.rejection import Rejected
from contextor.checks.risks import check_risks
from contextor.checks.surroundings import Surroundings
from contextor.context.request import Request


@dataclass(frozen=True)
class Finished:
    module: ast.Module
    code: str
    imports: tuple[str, ...]
    undefined: frozenset[str]


def finish(module: ast.Module, request: Request, around: Surroundings) -> Finished:
    """Changes `module`. Raises Rejected."""
    check_risks(module, request.comment.text)
    check_attributes(module, around)
    if request.lead:
        module.body = [ast.Expr(_sole_value(module))]
    avoid_hiding(module, around)
    if not request.lead:
        name_the_value(module, around)
    imports = fit_imports(module, around)
    if set(imports.values()) & set(bound_names(module)):
        raise Rejected("it assigns to the name of a library that it uses")
    defined = around.visible | BUILTINS | set(imports.values())
    undefined = frozenset(name.id for name in free_names(module)) - defined
    return Finished(module, print_code(module, request.style), tuple(imports), undefined)


def _sole_value(module: ast.Module) -> ast.expr:
    match module.body:
        case [ast.Expr(value=value)] if computes_a_value(value):
            return value
        case [
            ast.Assign(value=value, targets=[ast.Name()]) | ast.Return(value=ast.expr() as value)
        ]:
            return value
    raise Rejected("the begun line needs an expression")
