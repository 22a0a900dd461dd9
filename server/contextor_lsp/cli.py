"""The `contextor` command. Each subcommand imports what it needs, since torch takes seconds."""

import argparse
import gc
import json
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from contextor.errors import ContextorError
from contextor.language_model.files import remembered_name

if TYPE_CHECKING:
    from contextor.training.run import Run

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
    suggest.add_argument("--workspace", type=Path, help="a folder whose code to index and search")
    suggest.set_defaults(run=_suggest)

    doctor = commands.add_parser("doctor", help="check the installation, and time a suggestion")
    doctor.set_defaults(run=_doctor)

    download = commands.add_parser("download", help="fetch a language model, and turn it on")
    download.add_argument("name", nargs="?", help="on the hub (default: the recommended one)")
    download.add_argument("--dry-run", action="store_true", help="only give its size")
    download.add_argument("--fetch-only", action="store_true", help="don't turn it on")
    download.add_argument("--json", action="store_true", help="give the progress as JSON lines")
    download.add_argument("--off", action="store_true", help="turn it off, and keep its files")
    download.set_defaults(run=_download)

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

    evaluate = commands.add_parser("eval", help="measure BLEU on CoNaLa, or with --sce code search")
    evaluate.add_argument("--split", choices=("test", "dev"), default="test")
    evaluate.set_defaults(run=_evaluate)

    for command in (train, evaluate):
        command.add_argument("--data", type=Path, required=True, help="the folder of data sets")
        command.add_argument(
            "--sce", action="store_true", help="the embedding model, not the generator"
        )
    for command in (suggest, doctor):
        command.add_argument(
            "--language-model",
            default=remembered_name(),
            help="a name or folder (default: the downloaded)",
        )
        command.add_argument("--embedding-model", default="", help="its folder (default: shipped)")
    for command in (suggest, doctor, evaluate):
        command.add_argument("--model", default="", help="a checkpoint folder (default: shipped)")
    for command in (suggest, doctor, train, evaluate):
        command.add_argument("--device", default="auto", help="auto (default), cpu, cuda or mps")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _serve(_: argparse.Namespace) -> None:
    gc.disable()  # Until the models have loaded. Imports make many objects and little garbage.
    from contextor_lsp.server import serve

    serve()


def _suggest(options: argparse.Namespace) -> None:
    from contextor_lsp.shell import print_suggestions

    print_suggestions(options, _tell)


def _doctor(options: argparse.Namespace) -> None:
    from contextor_lsp.doctor import print_report

    print_report(options)


def _download(options: argparse.Namespace) -> None:
    from contextor_lsp.download import run_download

    run_download(options, _tell)


def _train(options: argparse.Namespace) -> None:
    from contextor.training.run import Run

    run = Run(options.out)
    (_train_embeddings if options.sce else _train_generator)(options, run)
    _tell(f"the best model is in {run.model}")


def _train_generator(options: argparse.Namespace, run: "Run") -> None:
    from contextor.seq2tree.checkpoint import SHIPPED
    from contextor.training.config import DEFAULT_CONFIG, TrainingConfig, read_config
    from contextor.training.trainer import train

    config = read_config(options.config or DEFAULT_CONFIG, TrainingConfig, options.seed)
    init = SHIPPED if options.init == "shipped" else options.init and Path(options.init)
    train(config, options.data, run, _tell, options.device, init, options.exclude)


def _train_embeddings(options: argparse.Namespace, run: "Run") -> None:
    from contextor.sce.checkpoint import SHIPPED
    from contextor.training.config import read_config
    from contextor.training.sce.config import DEFAULT_CONFIG, SceConfig
    from contextor.training.sce.trainer import train

    config = read_config(options.config or DEFAULT_CONFIG, SceConfig, options.seed)
    init = SHIPPED if options.init == "shipped" else options.init and Path(options.init)
    train(config, options.data, run, _tell, options.device, init, options.exclude)


def _evaluate(options: argparse.Namespace) -> None:
    arguments = options.data, options.split, options.model, options.device, _tell
    if options.sce:
        from contextor.evaluation.search import evaluate_search

        print(json.dumps(evaluate_search(*arguments)))
    else:
        from contextor.evaluation.conala import evaluate

        print(json.dumps(evaluate(*arguments)._asdict()))
