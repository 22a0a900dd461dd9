"""Run a topic's recipes on sample values, in a child process and a temporary folder.

The mocks and the audit hook catch accidents. They are not a defence against hostile code.
"""

import ast
import asyncio
import contextlib
import dataclasses
import email.message
import functools
import importlib
import inspect
import io
import json
import logging
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import urllib.response
import warnings
from pathlib import Path
from unittest import mock

import requests

from contextor.recipes.corpus import Recipe, fill, read_topic
from recipe_samples import FILES, JSON, sample_sets

MAX_STEPS = 2000
MAX_SECONDS = 10
_SOURCE = "<recipe>"
_REAL_POPEN = subprocess.Popen
_ALIASES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "requests": "requests"}
_MODULES = sys.stdlib_module_names - {"antigravity", "this", "tkinter", "turtle"}
_REFUSED = re.compile(
    r"socket\.(connect|bind|send|getaddrinfo|gethostby|getnameinfo)|subprocess\.|webbrowser\."
    r"|os\.(system|exec|fork|kill|posix_spawn|spawn|startfile)"
)
# Audit events that change files, and how many of their leading arguments are paths.
_WRITES = dict.fromkeys(["os.rename", "os.link", "os.symlink"], 2) | dict.fromkeys(
    ["os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.truncate", "os.utime", "shutil.rmtree"], 1
)


def failures(topic: Path) -> list[str]:
    """Describe each recipe in the file that runs on no set of samples."""
    with tempfile.TemporaryDirectory() as folder:
        child = subprocess.run(
            [sys.executable, __file__, str(topic.resolve()), folder],
            env=os.environ | {"MPLBACKEND": "Agg", "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=300,
        )
        report = Path(folder, "report.json")
        if not report.exists():
            return [f"the runner died: {child.stderr.decode(errors='replace')[-2000:]}"]
        return json.loads(report.read_text())


class _StillLooping(BaseException):
    """Ends a loop that is meant to go on, such as polling."""


class _Blocked(BaseException):
    """Ends a call that waits for something that never comes."""


class _Workspace:
    """A folder of sample files, and the only place where a recipe may write."""

    def __init__(self, root: Path):
        self.root = root
        self.changed = True
        self.guarded = False
        sys.addaudithook(self._audit)

    @contextlib.contextmanager
    def entered(self):
        work = self.root / "work"
        if self.changed:
            os.chdir(self.root.parent)
            self.root = Path(tempfile.mkdtemp(dir=self.root.parent))
            shutil.rmtree(work.parent, ignore_errors=True)
            work = self.root / "work"
            for folder in ("data", "empty"):
                (work / folder).mkdir(parents=True)
            for name, text in FILES.items():
                (work / name).write_text(text)
        os.chdir(work)
        home = {"HOME": str(work), "USERPROFILE": str(work)}
        with mock.patch.dict(os.environ, home), mock.patch("tempfile.tempdir", str(work)):
            self.changed, self.guarded = False, True
            try:
                yield
            finally:
                self.guarded = False

    def _audit(self, event, args):
        if not self.guarded:
            return
        if _REFUSED.match(event):
            raise PermissionError(f"{event} is not available to recipes; mock it in the set-up")
        opens = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        for path in args[: 1 if opens or event == "sqlite3.connect" else _WRITES.get(event, 0)]:
            if isinstance(path, str | bytes | os.PathLike) and path not in (os.devnull, ":memory:"):
                if not Path(os.fsdecode(path)).resolve().is_relative_to(self.root):
                    raise PermissionError(f"{path} is outside the temporary folder")
                self.changed = True


def _rows(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@functools.cache
def _record_class(fields):
    return dataclasses.make_dataclass("Record", fields)


def _database(keys):
    connection = sqlite3.connect(":memory:")
    columns = ", ".join(f'1 AS "{key}"' for key in dict.fromkeys(["id", "name", *keys]))
    for table in dict.fromkeys(["users", *keys]):
        connection.execute(f'CREATE TABLE "{table}" AS SELECT {columns}')
    return connection


def _function(*args, **kwargs):
    return args[0] if args else 1


async def _coroutine_function(*args, **kwargs):
    return _function(*args)


_HELPERS = {
    "Path": Path,
    "rows": _rows,
    "record": lambda row: _record_class(tuple(row))(**row),
    "database": _database,
    "function": _function,
    "coroutine_function": _coroutine_function,
}


def _send(adapter, request, **kwargs):
    response = requests.Response()
    response.status_code, response.reason, response.encoding = 200, "OK", "utf-8"
    response.request, response.url, response.raw = request, request.url, io.BytesIO(JSON.encode())
    response.headers.update({"Content-Type": "application/json", "Content-Length": str(len(JSON))})
    return response


def _urlopen(opener, url, *args, **kwargs):
    return urllib.response.addinfourl(io.BytesIO(JSON.encode()), email.message.Message(), url, 200)


def _popen(args, **options):
    output = "12\n" if {"text", "encoding", "universal_newlines"} & set(options) else b"12\n"
    stream = io.StringIO if isinstance(output, str) else io.BytesIO
    process = mock.MagicMock(args=args, returncode=0, pid=1234)
    process.stdout, process.stderr = stream(output), stream()
    process.__enter__.return_value = process
    process.communicate.return_value = (output, output[:0])
    process.poll.return_value = process.wait.return_value = 0
    return process


def _mock_the_outside_world():
    sleep = asyncio.sleep
    replacements = {
        "requests.adapters.HTTPAdapter.send": _send,
        "urllib.request.OpenerDirector.open": _urlopen,
        "subprocess.Popen": _popen,
        "asyncio.sleep": lambda delay, result=None: sleep(0, result),
        "time.sleep": lambda seconds: float(seconds + 0),
        "builtins.input": lambda prompt="": "12",
        "builtins.breakpoint": lambda: None,
        "getpass.getpass": lambda prompt="": "secret",
        "os.getlogin": lambda: "ann",
        "os.system": lambda command: 0,
        "socket.gethostbyname": lambda host: "192.0.2.1",
        "socket.getfqdn": lambda name="": "example.com",
    }
    for target, replacement in replacements.items():
        mock.patch(target, replacement).start()
    for name in ("open", "open_new", "open_new_tab"):
        mock.patch(f"webbrowser.{name}").start()
    for target in ("smtplib.SMTP", "smtplib.SMTP_SSL", "socket.create_connection"):
        mock.patch(target).start()


@functools.cache
def _import(dotted: str):
    """Import as much of a dotted name as is a module, and return the first part's module."""
    first, *rest = dotted.split(".")
    if first in _ALIASES:
        # Matplotlib looks for fonts with a real subprocess when it is first imported.
        with mock.patch("subprocess.Popen", _REAL_POPEN):
            return importlib.import_module(_ALIASES[first])
    with contextlib.suppress(ImportError):
        for part in range(len(rest) + 1):
            importlib.import_module(".".join([first, *rest[:part]]))
    return sys.modules.get(first)


def _modules(source: str) -> dict:
    names = re.findall(r"(?<![\w.])(\w+)((?:\.\w+)+)", source)
    return {
        name: _import(name + rest) for name, rest in names if name in _MODULES or name in _ALIASES
    }


def _execute(code: str, namespace: dict):
    """Run the code at the top level or, if it can't stand there, in a loop in a function."""
    try:
        compiled = compile(code, _SOURCE, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError:
        names = [name for name in namespace if name.isidentifier()]
        kind = "async def" if re.search(r"\b(await|async)\b", code) else "def"
        tree = ast.parse(f"{kind} recipe({', '.join(names)}):\n for _ in [0]: pass")
        tree.body[0].body[0].body = ast.parse(code).body
        exec(compile(tree, _SOURCE, "exec"), namespace)
        result = namespace["recipe"](*(namespace[name] for name in names))
    else:
        result = eval(compiled, namespace)
    if inspect.isgenerator(result):
        list(result)
    elif inspect.isasyncgen(result):
        asyncio.run(_drain(result))
    elif inspect.iscoroutine(result):
        asyncio.run(result)


async def _drain(generator):
    async for _ in generator:
        pass


@contextlib.contextmanager
def _limits():
    steps = 0

    def trace(frame, event, arg):
        nonlocal steps
        if frame.f_code.co_filename != _SOURCE:
            return None
        steps += 1
        if steps > MAX_STEPS:
            raise _StillLooping
        return trace

    def give_up(*_):
        raise _Blocked(f"still waiting after {MAX_SECONDS} seconds")

    alarm = getattr(signal, "alarm", lambda seconds: None)
    if hasattr(signal, "SIGALRM"):
        signal.signal(signal.SIGALRM, give_up)
    alarm(MAX_SECONDS)
    sys.settrace(trace)
    try:
        with contextlib.suppress(_StillLooping, SystemExit):
            yield
    finally:
        sys.settrace(None)
        alarm(0)


def _attempt(steps: list[str], workspace: _Workspace):
    namespace = _HELPERS | _modules("\n".join(steps))
    namespace |= {"__name__": "__main__", "__file__": "notes.txt"}
    streams = {
        name: io.TextIOWrapper(io.BytesIO(b"12\n3\n"), "utf-8")
        for name in ("stdin", "stdout", "stderr")
    }
    argv = ["script.py", "12", "3"] if "sys.argv" in steps[-1] else ["script.py"]
    with (
        workspace.entered(),
        mock.patch.multiple(sys, argv=argv, path=sys.path[:], **streams),
        mock.patch.object(logging.root, "handlers", []),
        warnings.catch_warnings(action="ignore"),
        _limits(),
    ):
        warnings.simplefilter("error", DeprecationWarning)
        warnings.simplefilter("error", FutureWarning)
        for step in steps:
            _execute(step, namespace)


def _failure(recipe: Recipe, workspace: _Workspace) -> str | None:
    errors = []
    for literals, bindings in sample_sets(recipe):
        steps = [bindings, fill(recipe.setup, literals), fill(recipe.code, literals)]
        try:
            _attempt(steps, workspace)
        except BaseException as error:
            if _is_raised_on_purpose(error, steps[-1]):
                return None
            errors.append(f"{type(error).__name__}: {error}"[:160])
            if isinstance(error, _Blocked | NameError):
                break
        else:
            return None
        finally:
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")
    return f"{recipe.origin}: {recipe.code!r}: " + " | ".join(list(dict.fromkeys(errors))[:2])


def _is_raised_on_purpose(error: BaseException, code: str) -> bool:
    if isinstance(error, AssertionError) and re.search(r"^\s*assert ", code, re.MULTILINE):
        return True
    return bool(re.search(rf"\braise [\w.]*\b{type(error).__name__}\b", code))


def main(topic: Path, folder: Path):
    sys.dont_write_bytecode = True
    _mock_the_outside_world()
    workspace = _Workspace(folder.resolve() / "samples")
    found = [_failure(recipe, workspace) for recipe in read_topic(topic)]
    (folder / "report.json").write_text(json.dumps([failure for failure in found if failure]))
    os._exit(0)  # Don't wait for threads and timers that recipes started.


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
