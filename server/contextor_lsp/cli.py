"""The `contextor` command. Each subcommand imports what it needs, since torch takes seconds."""

import argparse
import json
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from contextor.errors import ContextorError

_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (ContextorError, OSError) as error:
        _tell(str(error))
        return 1
    except KeyboardInterrupt:
        _tell("stopped; the same command resumes the run" if options.run is _train else "stopped")
        return _INTERRUPTED
    return 0


def _tell(message: str) -> None:
    print("contextor:", *message.split(), file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="contextor", description="Write a comment, get Python.")
    parser.add_argument("--version", action="version", version=version("contextor-lsp"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    serve = commands.add_parser(
        "serve", help="run the language server on standard input and output"
    )
    serve.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")
    serve.set_defaults(run=_serve)

    suggest = commands.add_parser("suggest", help="print code for a comment")
    suggest.add_argument("text", nargs="?", help="the comment; without it, the one at --line")
    suggest.add_argument("--file", type=Path, help="the file whose names to use; never changed")
    suggest.add_argument("--line", type=_positive, help="counted from 1 (default: the file's end)")
    suggest.add_argument("-n", type=_positive, default=1, help="how many suggestions (default: 1)")
    suggest.add_argument("--json", action="store_true", help="add each one's source and scores")
    suggest.set_defaults(run=_suggest)

    train = commands.add_parser("train", help="train a model, or resume a run")
    train.add_argument("--out", type=Path, required=True, help="the run's folder")
    train.add_argument("--config", type=Path, help="a TOML file (default: the shipped model's)")
    train.add_argument("--seed", type=int, help="replaces the configuration's seed")
    train.add_argument("--init", help="a checkpoint folder to continue from, or `shipped`")
    train.add_argument(
        "--exclude",
        type=Path,
        action="append",
        default=[],
        help="a further test set whose near copies to leave out",
    )
    train.set_defaults(run=_train)

    evaluate = commands.add_parser("eval", help="measure BLEU, exact match and validity on CoNaLa")
    evaluate.add_argument("--split", choices=("test", "dev"), default="test")
    evaluate.set_defaults(run=_evaluate)

    for command in (train, evaluate):
        command.add_argument("--data", type=Path, required=True, help="the folder of .jsonl files")
    for command in (suggest, evaluate):
        command.add_argument("--model", default="", help="a checkpoint folder (default: shipped)")
    for command in (suggest, train, evaluate):
        command.add_argument("--device", default="auto", help="auto (default), cpu, cuda or mps")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _serve(_: argparse.Namespace) -> None:
    from contextor_lsp.server import serve

    serve()


def _suggest(options: argparse.Namespace) -> None:
    from contextor_lsp.shell import print_suggestions

    print_suggestions(options, _tell)


def _train(options: argparse.Namespace) -> None:
    from contextor.seq2tree.checkpoint import SHIPPED
    from contextor.training.config import DEFAULT_CONFIG, read_config
    from contextor.training.trainer import Run, train

    config = read_config(options.config or DEFAULT_CONFIG)
    if options.seed is not None:
        config = config.model_copy(update={"seed": options.seed})
    init = SHIPPED if options.init == "shipped" else options.init and Path(options.init)
    run = Run(options.out)
    train(config, options.data, run, _tell, options.device, init, options.exclude)
    _tell(f"the best model is in {run.model}")


def _evaluate(options: argparse.Namespace) -> None:
    from contextor.evaluation.conala import evaluate

    scores = evaluate(options.data, options.split, options.model, options.device, _tell)
    print(json.dumps(scores._asdict()))
