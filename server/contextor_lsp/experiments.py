"""`contextor train`, `eval` and `table`. The server never imports this."""

import argparse
import json
from functools import partial
from pathlib import Path

from tqdm import tqdm

from contextor.devices import Notify, choose_device
from contextor.errors import ContextorError
from contextor.evaluation.answers import answers_of
from contextor.evaluation.conala import conala_rows, examples_of
from contextor.evaluation.plot import save_length_plot
from contextor.evaluation.report import report
from contextor.evaluation.search import evaluate_search
from contextor.sce.checkpoint import SHIPPED as SHIPPED_SCE
from contextor.seq2tree.checkpoint import SHIPPED
from contextor.seq2tree.proposer import Seq2Tree
from contextor.training.config import DEFAULT_CONFIG, TrainingConfig, preset, read_config
from contextor.training.context.config import ADAPTER_CONFIG, ContextConfig
from contextor.training.context.config import DEFAULT_CONFIG as DEFAULT_CONTEXT_CONFIG
from contextor.training.context.examples import Sources
from contextor.training.context.trainer import train as train_context
from contextor.training.run import Run
from contextor.training.sce.config import DEFAULT_CONFIG as DEFAULT_SCE_CONFIG
from contextor.training.sce.config import SceConfig
from contextor.training.sce.trainer import train as train_sce
from contextor.training.table.rows import ROWS
from contextor.training.table.runs import measure
from contextor.training.table.table import Table
from contextor.training.table.writing import write_table
from contextor.training.trainer import train


def run_training(options: argparse.Namespace, notify: Notify) -> None:
    if options.preset and options.init:
        raise ContextorError("--init would replace the preset's model: use --config with it")
    run = Run(options.out)
    if options.context:
        return _train_context(options, run, notify)
    if options.workspace:
        raise ContextorError("--workspace adapts the context model, so it needs --context")
    if not options.data:
        raise ContextorError("give --data, the folder of data sets")
    named = {"shipped": SHIPPED_SCE if options.sce else SHIPPED, "shipped-sce": SHIPPED_SCE}
    init = named.get(options.init, Path(options.init)) if options.init else None
    arguments = options.data, run, notify, options.device, init, options.exclude
    if options.sce:
        _refuse_with_sce(options, "preset")
        path = options.config or DEFAULT_SCE_CONFIG
        train_sce(read_config(path, SceConfig, options.seed), *arguments)
    else:
        path = preset(options.preset) if options.preset else options.config or DEFAULT_CONFIG
        train(read_config(path, TrainingConfig, options.seed), *arguments)
    notify(f"the best model is in {run.model}")


def _train_context(options: argparse.Namespace, run: Run, notify: Notify) -> None:
    if options.sce or options.preset:
        raise ContextorError("--context doesn't go with --sce or --preset")
    if not (folder := options.workspace or options.data):
        raise ContextorError("give --data, the folder of data sets, or a project as --workspace")
    if not folder.is_dir():
        raise ContextorError(f"{folder} is not a folder")
    path = options.config or (ADAPTER_CONFIG if options.workspace else DEFAULT_CONTEXT_CONFIG)
    workspace = options.workspace and options.workspace.resolve()
    sources = Sources(options.data, workspace, tuple(options.exclude))
    init = Path(options.init) if options.init not in (None, "shipped") else None
    config = read_config(path, ContextConfig, options.seed)
    train_context(config, sources, run, notify, options.device, init)
    notify(f"the best model is in {run.model.resolve()}: set `contextModel` to that to use it")


def run_evaluation(options: argparse.Namespace, notify: Notify) -> None:
    data, split, model, device = options.data, options.split, options.model, options.device
    if options.sce:
        _refuse_with_sce(options, "beam", "plot")
        print(json.dumps(evaluate_search(data, split, model, device, notify)))
        return
    rows = conala_rows(data, split)
    generator = Seq2Tree(Path(model or SHIPPED).expanduser(), choose_device(device, notify), notify)
    examples = tqdm(examples_of(rows), disable=None)
    figures = report(answers_of(generator, examples, options.beam), rows)
    print(json.dumps(figures))
    if options.plot:
        save_length_plot({"": figures}, options.plot)


def run_table(options: argparse.Namespace, notify: Notify) -> None:
    names = [row.name for row in ROWS]
    if unknown := [name for name in options.rows if name not in names]:
        raise ContextorError(f"no row is named {unknown[0]}: choose from {', '.join(names)}")
    transformer, lstm = (
        read_config(getattr(options, kind) or preset(f"small-{kind}"), TrainingConfig, options.seed)
        for kind in ("transformer", "lstm")
    )
    for kind, config in (("transformer", transformer), ("lstm", lstm)):
        if (config.model.decoder, config.model.directions) != (kind, 2):
            raise ContextorError(f'--{kind} needs a model with decoder = "{kind}" and 2 directions')
    table = Table(options.out, options.data, transformer, lstm, options.device, notify)
    rows = [row for row in ROWS if row.name in (options.rows or names)]
    measure(table, rows, options.jobs, partial(write_table, table))
    print(write_table(table), end="")


def _refuse_with_sce(options: argparse.Namespace, *names: str) -> None:
    for name in names:
        if getattr(options, name):
            raise ContextorError(f"--{name} is for a generator, so it doesn't go with --sce")
