"""Start or resume the training of the context model, or of an adapter for it."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention.flex_attention import create_block_mask, create_mask, flex_attention

from contextor.devices import Notify, choose_device
from contextor.errors import ContextorError
from contextor.models.causal.checkpoint import (
    SHIPPED,
    Checkpoint,
    load_checkpoint,
    save_adapter,
    save_checkpoint,
)
from contextor.models.causal.llama import Attend, Llama
from contextor.training.context.adapter import adapted, factors_of
from contextor.training.context.config import ContextConfig
from contextor.training.context.examples import Sources, Tokens, examples_of
from contextor.training.context.packing import Emphasis, Packed, Row, into_rows, packed
from contextor.training.context.projects import KINDS
from contextor.training.context.written import DEV
from contextor.training.dataset import drawn
from contextor.training.loop import Loop, finish_on
from contextor.training.run import Run
from contextor.training.state import Progress, save_state

Examples = Mapping[str, Sequence[Tokens]]


def train(
    config: ContextConfig,
    sources: Sources,
    run: Run,
    notify: Notify,
    device_name: str = "auto",
    init: Path | None = None,
) -> None:
    device = choose_device(device_name, notify)
    if config.adapter_rank and init not in (None, SHIPPED):
        raise ContextorError("an adapter is for the shipped model, so it doesn't go with --init")
    run.check(config)
    start = load_checkpoint(init or SHIPPED)
    examples = examples_of(config, sources, start.tokenizer, run.folder / "examples")
    if not (examples.get(DEV) and examples.keys() & config.mix):
        raise ContextorError("there are too few examples to train on some and measure on others")
    notify(", ".join(f"{len(found):,} {kind}" for kind, found in sorted(examples.items())))
    run.create()
    finish_on(device, partial(_ContextLoop, config, start, examples, run), notify)


class _ContextLoop(Loop[list[Row]]):
    def __init__(
        self,
        config: ContextConfig,
        start: Checkpoint,
        examples: Examples,
        run: Run,
        device: torch.device,
    ) -> None:
        self._config, self._examples, self._device = config, examples, device
        self._llama, self._tokenizer = start.llama().to(device), start.tokenizer
        torch.manual_seed(config.seed)
        rank = config.adapter_rank
        trained: nn.Module = adapted(self._llama, rank) if rank else self._llama
        optimizer = torch.optim.AdamW(
            trained.parameters(),
            config.learning_rate,
            (0.9, 0.97),
            weight_decay=config.weight_decay,
            fused=True,
        )
        self._losses: Callable[..., Tensor] = _losses
        self._flex: Callable[..., Any] = flex_attention
        if device.type == "cuda":
            self._losses, self._flex = torch.compile(_losses), torch.compile(flex_attention)
            for layer in self._llama.layers:
                for name in ("before_attention", "after_attention"):
                    setattr(layer, name, torch.compile(getattr(layer, name), dynamic=False))
        is_new = not run.state.exists()
        if is_new:
            save_state(run.state, trained, [], Progress(config.model_dump_json()))
        super().__init__(config, run, trained, [optimizer])
        if is_new:  # So that the log begins with the start's figures, and nothing worse is kept.
            self.select(epochs_done=0)

    def batches(self, epoch: int) -> list[list[Row]]:
        config, examples = self._config, Row()
        for name in config.mix:
            found = self._examples.get(name, ())
            chosen = drawn(found, config, name, epoch)[: len(found) if name in KINDS else None]
            # A written program's own text would only be learnt by heart.
            emphasis = Emphasis(config.file_weight * (name in KINDS), config.review_weight)
            examples += ((e, emphasis) for e in chosen)
        rng = random.Random(f"{config.seed} batches {epoch}")
        rng.shuffle(examples)
        return self._batched(examples)

    def loss(self, batch: list[Row], share_done: float) -> Tensor:
        losses, weights = self._weighed(batch)
        return losses.sum() / weights.sum()

    def dev_scores(self) -> tuple[float, Mapping[str, float]]:
        dev = self._examples[DEV]
        chosen = random.Random(0).sample(dev, min(len(dev), self._config.dev_rows))
        total = count = 0.0
        for batch in self._batched([(example, Emphasis()) for example in chosen]):
            # With gradients on, or the network would be compiled a second time.
            losses, weights = (part.sum().item() for part in self._weighed(batch))
            total, count = total + losses, count + weights
        return 100 * math.exp(-total / count), {"loss": round(total / count, 4)}

    def save_model(self) -> None:
        if self._config.adapter_rank:
            save_adapter(factors_of(self._llama), self._llama.shape, self._run.model)
        else:
            save_checkpoint(self._llama, self._tokenizer, self._run.model)

    def _batched(self, examples: Row) -> list[list[Row]]:
        rows, size = into_rows(examples, self._config.row_tokens), self._config.batch_size
        return [rows[start : start + size] for start in range(0, len(rows), size)]

    def _weighed(self, batch: list[Row]) -> tuple[Tensor, Tensor]:
        config, device = self._config, self._device
        rows = packed(batch, config.batch_size, config.row_tokens, device)
        # Most CPUs only emulate half precision.
        is_quick = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16")
        with torch.autocast(device.type, torch.bfloat16, bool(config.bfloat16 and is_quick)):
            states = self._llama(rows.ids, rows.positions, self._attention(rows))
            losses = self._losses(self._llama, states, rows.ids.roll(-1, 1))
        return losses * rows.weights, rows.weights

    def _attention(self, rows: Packed) -> Attend:
        (count, length), device = rows.ids.shape, rows.ids.device
        if device.type == "cuda":
            blocks = create_block_mask(rows.mask(), count, None, length, length, device)
            attend = partial(self._flex, block_mask=blocks)
        else:
            mask = create_mask(rows.mask(), count, 1, length, length, device)
            attend = partial(functional.scaled_dot_product_attention, attn_mask=mask)
        return lambda _, *heads: attend(*heads, enable_gqa=True)


def _losses(llama: Llama, states: Tensor, wanted: Tensor) -> Tensor:  # [batch, steps]
    logits = llama.logits(states).flatten(0, 1)
    return functional.cross_entropy(logits, wanted.flatten(), reduction="none").view_as(wanted)
