"""Run code against a development case's check. Needs `fork`, numpy and pandas.

Each run is a child process in a new folder, with a time limit and no way to start programs, use
the network or change files elsewhere. That is a guard against accidents, not a sandbox.
"""

import ast
import io
import os
import resource
import signal
import sys
import tempfile
from contextlib import redirect_stdout, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

_PASSED = 42
_FORBIDDEN = ("subprocess.", "socket.", "os.system", "os.kill", "os.exec", "os.posix_spawn")
_CHANGES = ("os.remove", "os.rmdir", "os.rename", "os.chmod", "os.truncate", "shutil.rmtree")


def passes(case: dict[str, Any], imports: tuple[str, ...], code: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        if child := os.fork():
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == _PASSED
        status = 1
        try:
            _confine(Path(folder).resolve())
            _run(case, imports, code)
            status = _PASSED
        finally:
            os._exit(status)


def _confine(folder: Path) -> None:
    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        changes = event in _CHANGES or (
            event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        )
        path = arguments[0] if changes and not isinstance(arguments[0], int) else "."
        if event.startswith(_FORBIDDEN) or (
            changes and not Path(path).resolve().is_relative_to(folder)
        ):
            raise PermissionError(event)

    for name in ("modules", "current"):
        (folder / name).mkdir()
    os.chdir(folder / "current")
    tempfile.tempdir, sys.dont_write_bytecode = str(folder), True
    signal.alarm(3)
    resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    os.closerange(3, 1024)  # Or `open(count, "w")` could write to the parent's pipes.
    sys.addaudithook(guard)


def _run(case: dict[str, Any], imports: tuple[str, ...], code: str) -> None:
    if modules := case.get("modules"):
        # Not in the current folder, which a case may list.
        sys.path.insert(0, str(Path("../modules").resolve()))
        for name, content in modules.items():
            Path(sys.path[0], name).write_text(content, "utf-8")
    for name, content in case.get("files", {}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content, "utf-8", newline="")
    sys.modules["__main__"] = ModuleType("__main__")
    names = vars(sys.modules["__main__"])
    exec("\n".join([*imports, case["setup"]]), names)
    statements = ast.parse(code).body
    last = statements[-1]
    if isinstance(last, ast.Expr):
        statements[-1] = ast.parse(f"_value = ({ast.unparse(last)})").body[0]
    with redirect_stdout(io.StringIO()) as printed:
        exec("\n".join(map(ast.unparse, statements)), names)
    exec(case["check"], names | {"result": _result(last, names), "stdout": printed.getvalue()})


def _result(last: ast.stmt, names: dict[str, Any]) -> Any:
    """The statement's value, or else the variable that it set or changed."""
    if names.get("_value") is not None:
        return names["_value"]
    if isinstance(last, ast.Expr):
        inputs = [node for node in ast.walk(last) if isinstance(node, ast.Name)]
        inputs.sort(key=lambda node: (node.lineno, node.col_offset))
        values = (names[node.id] for node in inputs if node.id in names)
        return next((v for v in values if not isinstance(v, ModuleType) and not callable(v)), None)
    assignments = [node for node in ast.walk(last) if isinstance(node, ast.Assign | ast.AugAssign)]
    if hasattr(last, "name") or not assignments:
        return names.get(getattr(last, "name", ""))
    final = assignments[-1]
    target = final.targets[0] if isinstance(final, ast.Assign) else final.target
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    with suppress(NameError):  # That assignment may not have run.
        return eval(ast.unparse(target), names)
    return None
