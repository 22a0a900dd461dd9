"""A context model of random weights, small enough to train in a test."""

import torch

from contextor.models.causal.checkpoint import SHIPPED, save_checkpoint
from contextor.models.causal.llama import Llama
from contextor.models.causal.shape import Shape


def save_tiny_context(folder, most_tokens=2048):
    torch.manual_seed(0)
    llama = Llama(Shape(49152, 64, 2, 4, 2, 64, 10_000.0, 1e-5, most_tokens))
    torch.nn.init.normal_(llama.words.weight, std=0.3)
    save_checkpoint(llama, (SHIPPED / "tokenizer.json").read_text("utf-8"), folder)
    return folder
