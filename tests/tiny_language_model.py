"""Language models for tests: a real small one, and a random one with Qwen2.5-Coder's shape."""

import functools
import inspect
import json

import torch
from huggingface_hub import snapshot_download
from tokenizers import ByteLevelBPETokenizer, Tokenizer
from transformers import PreTrainedTokenizerFast, Qwen2Config, Qwen2ForCausalLM

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MIDDLE_MARKS = ["<|fim_prefix|>", "<|fim_middle|>", "<|fim_suffix|>"]


@functools.cache
def downloaded_smol():
    """270 MB, into the hub's cache."""
    snapshot_download(SMOL, allow_patterns=["*.json", "merges.txt", "model.safetensors"])
    return SMOL


def save_tiny_qwen(folder, seed=0):
    trained = ByteLevelBPETokenizer()
    text = inspect.getsource(json.decoder)
    trained.train_from_iterator([text], 600, special_tokens=["<|endoftext|>"], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(trained.to_str()), eos_token="<|endoftext|>"
    )
    tokenizer.add_tokens(MIDDLE_MARKS)  # Qwen's are added, but not marked as special.
    torch.manual_seed(seed)
    config = Qwen2Config(
        vocab_size=640,  # As in Qwen, more than the tokenizer has.
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=512,
        initializer_range=0.2,
        tie_word_embeddings=True,
    )
    Qwen2ForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
