"""Take a candidate through every check but the gate, which costs a compilation of the file."""

import ast
import pickle
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from contextor.checks.effects import computes_a_value
from contextor.checks.foreign import Foreign, spelling_of, with_spelling
from contextor.checks.imports import fit_imports
from contextor.checks.item_names import name_the_item
from contextor.checks.libraries import LIBRARIES, import_statement
from contextor.checks.misuse import check_use
from contextor.checks.names import BUILTINS, bound_names, free_names
from contextor.checks.naming import avoid_hiding, check_target, give_methods_self, name_the_value
from contextor.checks.patterns import fit_patterns
from contextor.checks.printing import print_code, unparsed
from contextor.checks.rejection import Rejected
from contextor.checks.risks import check_risks
from contextor.checks.surroundings import Surroundings
from contextor.context.request import Request
from contextor.context.symbols import UNKNOWN, Import, Symbol
from contextor.context.syntax import parse


@dataclass(frozen=True)
class Finished:
    proposed: ast.Module  # As it was before the names and imports were fitted.
    code: str
    imports: tuple[str, ...]
    undefined: frozenset[str]  # Words of the comment that stand for values the file lacks.
    strangers: int  # Keys and attributes that the file doesn't show their owner to have.
    made_up_name: str = ""  # Of its value, where neither the source nor the file gave one.

    def with_name(self, name: str) -> "Finished":
        """In place of the made-up one, unless the code has that name already."""
        if not (name and self.made_up_name) or re.search(rf"(?<![\w.]){name}\b", self.code):
            return self
        code = re.sub(rf"(?m)^{self.made_up_name}(?= = )", name, self.code)
        return replace(self, code=code, made_up_name="")


def finish(
    proposed: ast.Module,
    request: Request,
    around: Surroundings,
    foreign: Foreign | None = None,
    has_value: bool | None = None,
    members: Sequence[Import] = (),
) -> Finished:
    """Raises Rejected. The code uses the `members` of libraries by their bare names."""
    own_imports = {import_statement(*member): member.name for member in members}
    if not all(map(around.can_import, own_imports.values())):
        raise Rejected("the file uses a name that it imports for something else")
    if foreign:
        spelling, more = spelling_of(foreign, around)
        own_imports |= more
        proposed = with_spelling(proposed, spelling)
    module: ast.Module = pickle.loads(pickle.dumps(proposed))  # Faster than deepcopy.
    check_risks(module, request.comment.text, [*around.imports, *members])
    fit_patterns(module, around.words)
    if request.lead:
        module.body = [ast.Expr(_sole_value(module, has_value))]
    if isinstance(request.place.owner, ast.ClassDef):
        give_methods_self(module)
    avoid_hiding(module, around)
    strangers = check_use(parse(unparsed(module)), _known_to(module, around, members))
    made_up_name = "" if request.lead else name_the_value(module, around, has_value)
    name_the_item(module, around.in_use | LIBRARIES.keys())
    imports = fit_imports(module, around, own_imports.values()) | own_imports
    if set(imports.values()) & set(bound_names(module)):
        raise Rejected("it assigns to the name of a library that it uses")
    check_target(module, around)
    defined = around.visible | BUILTINS | set(imports.values())
    undefined = frozenset(name.id for name in free_names(module)) - defined
    if invented := undefined - around.mentioned:
        raise Rejected(f"{min(invented)} is neither in the file nor in the comment")
    code = print_code(module, request.style)
    return Finished(proposed, code, tuple(imports), undefined, strangers, made_up_name)


def _known_to(
    module: ast.Module, around: Surroundings, members: Sequence[Import]
) -> dict[str, Symbol]:
    """The file's names, with no type for those that may mean something else in this code."""
    is_one_step = len(module.body) == 1 and not hasattr(module.body[0], "body")
    hidden = [i.name for i in (*around.imports, *members) if LIBRARIES.get(i.name, "") != i.target]
    hidden += around.symbols.keys() & LIBRARIES
    hidden += [] if is_one_step else bound_names(module)
    return around.symbols | dict.fromkeys(hidden, UNKNOWN)


def _sole_value(module: ast.Module, has_value: bool | None) -> ast.expr:
    match module.body:
        case [ast.Expr(value=value)] if computes_a_value(value) if has_value is None else has_value:
            return value
        case [
            ast.Assign(value=value, targets=[ast.Name()]) | ast.Return(value=ast.expr() as value)
        ]:
            return value
    raise Rejected("the begun line needs an expression")
