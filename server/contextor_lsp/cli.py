"""The `contextor` command. Each subcommand imports what it needs, since torch takes seconds."""

import argparse
import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from contextor.errors import ContextorError
from contextor.language_model.files import remembered_name
from contextor_lsp import __version__

_INTERRUPTED = 130
_PRESETS = ("small-transformer", "small-lstm", "paper-transformer", "paper-lstm")
_PICTURES = (".png", ".svg", ".pdf")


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
        resumes = options.run in (_train, _table)
        _tell("stopped; the same command resumes the run" if resumes else "stopped")
        return _INTERRUPTED
    return 0


def _tell(message: str) -> None:
    print("contextor:", *message.split(), file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="contextor", description="Write a comment, get Python.")
    parser.add_argument("--version", action="version", version=__version__)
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
    suggest.add_argument("-n", type=_positive, help="how many (default: 1, or 5 with --explain)")
    detail = suggest.add_mutually_exclusive_group()
    detail.add_argument("--json", action="store_true", help="add each one's source and scores")
    detail.add_argument("--explain", action="store_true", help="show slots, actions and scores")
    suggest.add_argument("--heat-maps", type=_picture, help="save the first one's attention")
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
    settings = train.add_mutually_exclusive_group()
    settings.add_argument("--config", type=Path, help="a TOML file (default: the shipped model's)")
    settings.add_argument("--preset", choices=_PRESETS, help="one of the paper's models")
    train.add_argument("--context", action="store_true", help="the context model")
    train.add_argument("--workspace", type=Path, help="with --context, adapt it to this project")
    train.add_argument("--data", type=Path, help="the folder of data sets")
    train.add_argument("--init", help="a checkpoint folder, `shipped` or `shipped-sce`")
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
    evaluate.add_argument("--beam", type=_positive, help="1 is greedy (default: the model's own)")
    evaluate.add_argument("--plot", type=_picture, help="save the scores by length as a picture")
    evaluate.set_defaults(run=_evaluate)

    table = commands.add_parser("table", help="train and measure the paper's ablations, or resume")
    table.add_argument("--out", type=Path, required=True, help="for the runs and table.md")
    table.add_argument("--rows", nargs="+", default=[], help="their names (default: all)")
    table.add_argument("--jobs", type=_positive, default=2, help="models at once (default: 2)")
    for name in ("transformer", "lstm"):
        table.add_argument(f"--{name}", type=Path, help=f"a TOML file in place of small-{name}")
    table.set_defaults(run=_table)

    for command in (train, table):
        command.add_argument("--seed", type=int, help="replaces the configuration's seed")
    for command in (evaluate, table):
        command.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    for command in (train, evaluate):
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
        command.add_argument(
            "--context-model", default="", help="its folder, or an adapter's (default: shipped)"
        )
    for command in (suggest, doctor, evaluate):
        command.add_argument("--model", default="", help="a checkpoint folder (default: shipped)")
    for command in (suggest, doctor, train, evaluate, table):
        command.add_argument("--device", default="auto", help="auto (default), cpu, cuda or mps")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _picture(text: str) -> Path:
    if (path := Path(text)).suffix.lower() not in _PICTURES:
        raise argparse.ArgumentTypeError(f"{text!r} must end in one of {', '.join(_PICTURES)}")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{str(path.parent)!r} is not a folder")
    return path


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
    from contextor_lsp.experiments import run_training

    run_training(options, _tell)


def _evaluate(options: argparse.Namespace) -> None:
    from contextor_lsp.experiments import run_evaluation

    run_evaluation(options, _tell)


def _table(options: argparse.Namespace) -> None:
    from contextor_lsp.experiments import run_table

    run_table(options, _tell)
