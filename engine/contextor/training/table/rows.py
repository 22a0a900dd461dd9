"""What each row trains, how it searches, and what it is compared with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from contextor.sce.checkpoint import SHIPPED as SHIPPED_SCE
from contextor.training.config import Share, TrainingConfig

_MINED_BUDGET = 4.5  # Times the examples of another row.
_MINED_UNTIL = 0.75
_MINED_ROWS = 32_000


class Training(NamedTuple):
    name: str
    changes: Mapping[str, Any] = {}
    model_changes: Mapping[str, Any] = {}
    is_lstm: bool = False
    init: Path | None = None
    has_mined: bool = False

    def config(self, transformer: TrainingConfig, lstm: TrainingConfig) -> TrainingConfig:
        base = lstm if self.is_lstm else transformer
        mix = dict(base.mix)
        if self.has_mined:
            clean = sum(share.per_epoch for share in mix.values())
            mined = round(clean * (_MINED_BUDGET - 1) / _MINED_UNTIL)
            mix["conala-mined"] = Share(per_epoch=mined, until=_MINED_UNTIL, first_rows=_MINED_ROWS)
        model = base.model.model_copy(update=self.model_changes)
        # Every row keeps its last model: choosing one on the dev set would flatter its dev figure.
        last_only = {"dev_every": base.epochs, "dev_rows": 1}
        return base.model_copy(update={"model": model, "mix": mix, **last_only, **self.changes})


class Row(NamedTuple):
    name: str
    title: str
    training: Training
    baseline: str | None = None
    beam: int | None = None  # In place of the model's own.


def _variant(name: str, title: str, baseline: str = "transformer", **training: Any) -> Row:
    return Row(name, title, Training(name, is_lstm=baseline == "lstm", **training), baseline)


_TRANSFORMER, _LSTM = Training("transformer"), Training("lstm", is_lstm=True)
ROWS = (
    Row("transformer", "Transformer", _TRANSFORMER),
    Row("greedy", "Transformer, greedy", _TRANSFORMER, "transformer", beam=1),
    Row("wide-beam", "Transformer, beam of 15", _TRANSFORMER, "transformer", beam=15),
    _variant("one-direction", "Transformer, one direction", model_changes={"directions": 1}),
    _variant("reversal", "Transformer, plain reversal", model_changes={"order": "reversed"}),
    _variant(
        "no-sampling", "Transformer, no scheduled sampling", changes={"lambda1": 1, "lambda2": 0}
    ),
    _variant("plain-sampling", "Transformer, plain scheduled sampling", changes={"lambda2": 0}),
    _variant("sce", "Transformer, from SCE, which saw recipes", init=SHIPPED_SCE),
    _variant("mined", "Transformer, with mined data", has_mined=True),
    Row("lstm", "LSTM", _LSTM, "transformer"),
    Row("lstm-greedy", "LSTM, greedy", _LSTM, "lstm", beam=1),
    _variant("no-noise-mask", "LSTM, no noise mask", "lstm", model_changes={"noise_mask": False}),
)
