"""Check and time everything on a GPU, against the CPU: `python scripts/check_gpu.py [cuda|mps]`.

It needs no data and no network, and takes about three minutes. With `cpu` it checks only itself.
"""

import logging
import random
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from logging.handlers import BufferingHandler
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from transformers import AutoModelForCausalLM, Qwen2Config

from contextor.context.request import read
from contextor.devices import CPU, choose_device
from contextor.engine import load_engine
from contextor.language_model.loading import number_type, placed
from contextor.language_model.network import Network
from contextor.models.causal import checkpoint as context
from contextor.models.causal.gpu_network import GpuNetwork
from contextor.models.causal.reader import Branch, Floats, Reader
from contextor.recipes.corpus import read_corpus
from contextor.recipes.example import Example
from contextor.seq2tree.checkpoint import load_checkpoint
from contextor.seq2tree.features import batch_sources, batch_trees
from contextor.training.config import DEFAULT_CONFIG, TrainingConfig, read_config
from contextor.training.encoding import encode
from contextor.training.filling import fill_recipe
from contextor.training.loss import batch_loss
from contextor.training.optimizer import make_optimizers, set_learning_rates

_COMMENTS, _AGREEMENT = 100, 0.97
_NEW_TOKENS = 64
# That of Qwen2.5-Coder-1.5B. The weights are random.
_SHAPE: dict[str, Any] = {
    **{"vocab_size": 151936, "hidden_size": 1536, "intermediate_size": 8960},
    **{"num_hidden_layers": 28, "num_attention_heads": 12, "num_key_value_heads": 2},
}
_SMALL_SHAPE = _SHAPE | {"vocab_size": 1000, "num_hidden_layers": 1}


def answers(device: torch.device, examples: list[Example], label: str) -> list[str]:
    engine, best, seconds = load_engine("", "", device.type, sys.exit), [], []
    pipeline = engine.pipeline
    engine.context.is_ready()
    for example in examples:
        start = time.perf_counter()
        request = read(f"{example.above}# {example.comment}\n", example.above.count("\n"))
        found = pipeline.suggest(request, 5) if request else []
        seconds.append(time.perf_counter() - start)
        best.append(found[0].code if found else "")
    print(f"{label}: median {1000 * statistics.median(seconds):.0f} ms a suggestion")
    return best


def is_context_model_right(device: torch.device) -> bool:
    """Its replayed steps have to give what one whole pass gives on the CPU."""
    llama, tokens = context.load_checkpoint().llama(), list(range(1000, 1500 + _NEW_TOKENS))
    prompt, rest = tokens[:500], tokens[500:]
    reference = Reader(GpuNetwork(llama, CPU))
    reference.begin(prompt)
    [whole] = reference.log_probabilities([Branch(rest, len(rest))])
    reader = Reader(GpuNetwork(llama, device))
    print(f"context model: {_rate(partial(_stepwise, reader, prompt, rest)):.0f} tokens/s")
    return bool(np.abs(_stepwise(reader, prompt, rest) - whole).max() < 0.05)


def _stepwise(reader: Reader, prompt: list[int], rest: list[int]) -> Floats:
    """From an empty cache."""
    reader.begin([0])
    reader.log_probabilities([Branch([0])])
    reader.begin(prompt)
    steps = (reader.log_probabilities([Branch(rest[: n + 1])]) for n in range(len(rest)))
    return np.concatenate([rows for [rows] in steps])


def is_language_model_right(device: torch.device) -> bool:
    """Its cached and replayed steps have to give the logits of one whole pass."""
    with device:
        config = Qwen2Config(**_SMALL_SHAPE if device == CPU else _SHAPE)
        built = AutoModelForCausalLM.from_config(config, dtype=number_type(device))
    model, tokens = placed(built, device), list(range(100, 200 + _NEW_TOKENS))
    reader, prompt = Reader(Network(model, has_fixed_shapes=True)), torch.tensor([tokens[:100]])
    ours = partial(_stepwise, reader, tokens[:99], tokens[99:-1])

    def plain() -> object:
        lengths = {"min_new_tokens": _NEW_TOKENS, "max_new_tokens": _NEW_TOKENS}
        generate: Any = model.generate
        return generate(prompt.to(device), do_sample=False, **lengths).tolist()

    print(f"language model: {_rate(ours):.0f} tokens/s, and {_rate(plain):.0f} with `generate`")
    with torch.no_grad():
        whole = model(torch.tensor([tokens[:-1]], device=device)).logits[0, 99:].float().cpu()
    error = torch.from_numpy(ours()) - whole.log_softmax(-1)
    return bool(error.norm() < 0.1 * whole.norm())


def _rate(work: Callable[[], object]) -> float:
    work()
    start = time.perf_counter()
    work()
    return _NEW_TOKENS / (time.perf_counter() - start)


def losses(device: torch.device, examples: list[Example]) -> list[float]:
    """Of a few steps on one batch. Only the last samples, since devices draw different numbers."""
    generator, config = load_checkpoint(), read_config(DEFAULT_CONFIG, TrainingConfig)
    config = config.model_copy(update={"sharing": 1})
    without_sampling = config.model_copy(update={"lambda1": 1, "lambda2": 0})
    network = generator.network.to(device)
    encoded = encode(examples, generator.featurizer, network.config)
    sources = batch_sources([source for source, _ in encoded], device)
    trees = batch_trees([tree for _, tree in encoded], device)
    optimizers, history = make_optimizers(network, config), []
    set_learning_rates(optimizers, config.warmup, 0.95)
    for settings in [without_sampling] * 4 + [config]:
        loss = batch_loss(network, sources, trees, settings, 0.95)
        network.zero_grad()
        loss.backward()
        for optimizer in optimizers:
            optimizer.step()
        history.append(loss.item())
    print(f"{device.type}: losses", *(f"{loss:.4f}" for loss in history))
    return history[:-1]


def main() -> None:
    device = choose_device(sys.argv[1] if sys.argv[1:] else "cuda", sys.exit)
    rng, failed_captures = random.Random(0), BufferingHandler(1000)
    logging.getLogger("contextor.inference.graphs").addHandler(failed_captures)
    recipes = rng.sample(read_corpus(), _COMMENTS if device != CPU else 10)
    examples = [fill_recipe(rng, recipe, rng.choice(recipe.phrasings)) for recipe in recipes]
    # A long source has a graph of its own.
    examples[-1] = replace(examples[-1], comment=", then ".join(e.comment for e in examples[:10]))
    ours, reference = answers(device, examples, device.type), answers(CPU, examples, "cpu")
    with patch("contextor.inference.graphs._replay", lambda step: step):
        answers(device, examples[:30], f"{device.type} without graphs")
    same = sum(a == b for a, b in zip(ours, reference, strict=True))
    print(f"the same first suggestion for {same} of {len(examples)} comments")
    falling, on_cpu = losses(device, examples[:40]), losses(CPU, examples[:40])
    checks = {
        "the suggestions": same >= _AGREEMENT * len(examples),
        "the losses": all(abs(a - b) <= 0.05 * b for a, b in zip(falling, on_cpu, strict=True)),
        "training": falling[-1] < falling[0],
        "the context model": is_context_model_right(device),
        "the language model": is_language_model_right(device),
        "capturing graphs": not failed_captures.buffer,
    }
    for record in failed_captures.buffer:
        print(failed_captures.format(record))
    if failed := [name for name, has_passed in checks.items() if not has_passed]:
        sys.exit(f"failed on {device.type}: {', '.join(failed)}")
    print("passed")


if __name__ == "__main__":
    main()
