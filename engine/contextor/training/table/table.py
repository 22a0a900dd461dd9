"""A table's settings, and the folder that holds its runs and their answers."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from contextor.devices import Notify
from contextor.errors import ContextorError
from contextor.evaluation.answers import Answer
from contextor.evaluation.conala import SPLITS, conala_rows
from contextor.evaluation.rows import read_rows
from contextor.training.config import TrainingConfig
from contextor.training.dataset import COMPOSITIONS, LOCAL_CALLS, RECIPES
from contextor.training.run import Run
from contextor.training.table.rows import ROWS, Row

TEXT, PLOT = "table.md", "lengths.png"


class Table(NamedTuple):
    folder: Path
    data: Path
    transformer: TrainingConfig
    lstm: TrainingConfig
    device: str
    notify: Notify

    def config(self, row: Row) -> TrainingConfig:
        return row.training.config(self.transformer, self.lstm)

    def run(self, row: Row) -> Run:
        return Run(self.folder / row.training.name)

    def answers(self, row: Row) -> dict[str, list[Answer]] | None:
        """By split. None until the row is done."""
        if not (path := self._answers_file(row)).exists():
            return None
        try:
            stored = json.loads(path.read_bytes())
            return {split: [Answer(*answer) for answer in stored[split]] for split in SPLITS}
        except (ValueError, TypeError, KeyError) as error:
            raise ContextorError(f"{path} is damaged: delete it to measure it again") from error

    def save_answers(self, row: Row, answers: Mapping[str, Sequence[Answer]]) -> None:
        partial = self._answers_file(row).with_suffix(".partial")
        partial.write_text(json.dumps(answers), "utf-8")
        partial.replace(self._answers_file(row))

    def check(self, unfinished: Sequence[Row]) -> None:
        """Whatever would stop a row stops the command now, and not hours later."""
        is_new = not any(self.run(row).log.exists() for row in ROWS)
        if is_new and any((self.folder / name).exists() for name in (TEXT, PLOT)):
            raise ContextorError(f"{self.folder} has a {TEXT} or {PLOT} already: use a new --out")
        sources = {name for row in unfinished for name in self.config(row).mix}
        for name in sorted(sources - {RECIPES, COMPOSITIONS, LOCAL_CALLS}):
            read_rows(self.data, name)
        snippets = {s: [row.snippet for row in conala_rows(self.data, s)] for s in SPLITS}
        for row in ROWS:
            self.run(row).check(self.config(row))
            for split, answers in (self.answers(row) or {}).items():
                if [answer.reference for answer in answers] != snippets[split]:
                    raise ContextorError(f"{self.folder} is of other data: use a new --out")

    def _answers_file(self, row: Row) -> Path:
        return self.run(row).folder / f"answers-{row.name}.json"
