"""Count a request's arithmetic and weight traffic, and time the machine at each alone.

    python benchmarks/floor.py

The floor is what the matrix products would take at the best rates that torch reaches here.
"""

import json
import statistics
import time
from collections import Counter
from collections.abc import Callable

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from contextor.context.request import read
from contextor.engine import load_engine
from contextor.inference.int8 import Int8Linear
from latency import files

_REQUESTS = 40


class Counting(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.counts = Counter[str]()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):  # type: ignore[no-untyped-def]
        result = func(*args, **(kwargs or {}))
        self.counts["torch_calls"] += 1
        if func.namespace == "quantized":
            width = args[0].shape[-1]
            self.counts["operations"] += 2 * width * result.numel()
            self.counts["weight_bytes"] += width * result.shape[-1]
        return result


def best_seconds(work: Callable[[], Tensor]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(50))


def main() -> None:
    pipeline, counted = load_engine("", "", "cpu", print).pipeline, []
    for text in files(0, 200)[:: 200 // _REQUESTS]:
        request = read(text, text.count("\n"))
        assert request
        with Counting() as counting:
            pipeline.suggest(request, 5, None, ["seq2tree", "recipes", "workspace"])
        counted.append(counting.counts)
    median = {name: statistics.median(each[name] for each in counted) for name in counted[0]}
    product = Int8Linear(torch.randn(4096, 2048), None)
    one, many = torch.randn(1, 2048), torch.randn(256, 2048)
    size, tiny = 4096 * 2048, torch.ones(1)
    rates = {
        "operations": 2 * size * len(many) / best_seconds(lambda: product(many)),
        "weight_bytes": size / best_seconds(lambda: product(one)),
        "torch_calls": 1 / best_seconds(lambda: tiny + tiny),
    }
    for name, rate in rates.items():
        figures = {
            "median": median[name],
            "per_second": rate,
            "floor_ms": 1000 * median[name] / rate,
        }
        print(name, json.dumps({key: float(f"{value:.3g}") for key, value in figures.items()}))


if __name__ == "__main__":
    main()
