"""A made-up data set and a tiny encoder, on which a generator trains in a few seconds."""

import json

import torch

from tiny import tiny_bert

TASKS = {"length of": "len", "sort": "sorted", "sum of": "sum"}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


def make_workshop(folder, model="", per_epoch=800):
    """Returns the arguments of a run that learns three tasks in a few seconds."""
    torch.manual_seed(0)
    for part in tiny_bert():
        part.save_pretrained(folder / "bert")
    rows = [
        {"intent": f"{words} `v{n}`", "snippet": f"{call}(v{n})", "question_id": n}
        for n in range(40)
        for words, call in TASKS.items()
    ]
    write_rows(folder / "conala-train.jsonl", rows)
    (folder / "run.toml").write_text(f"""
        epochs = 2
        batch_size = 8
        learning_rate = 1e-2
        encoder_learning_rate = 1e-2
        dev_rows = 6
        save_every = 5
        [model]
        encoder = '{folder / "bert"}'
        hidden = 16
        layers = 1
        heads = 2
        feed_forward = 32
        dropout = 0.05
        max_steps = 12
        {model}
        [mix]
        conala-train = {{ per_epoch = {per_epoch} }}
    """)
    return ["train", "--data", str(folder), "--config", str(folder / "run.toml"), "--device", "cpu"]


def write_test_rows(folder):
    """With a name that no training row has."""
    rows = [{"intent": f"{w} `rows`", "snippet": f"{call}(rows)"} for w, call in TASKS.items()]
    write_rows(folder / "conala-test.jsonl", rows)
