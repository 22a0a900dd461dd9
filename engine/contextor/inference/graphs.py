"""Replay a step of fixed shapes as one CUDA graph, in place of its many kernel launches."""

import logging
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

_log = logging.getLogger(__name__)
_WARM_UP_RUNS = 2


def captured(step: Callable[[], Tensor], state: Sequence[Tensor]) -> Callable[[], Tensor]:
    """`step` may read and change `state` only in place, and never on the host.

    The state is left as it was. Each call returns the same tensor, overwritten. Off CUDA, or if
    the capture fails, this is `step` itself.
    """
    if not state[0].is_cuda:
        return step
    before = [tensor.clone() for tensor in state]
    try:
        return _replay(step)
    except RuntimeError:
        _log.warning("a CUDA graph could not be captured, so the step runs eagerly", exc_info=True)
        return step
    finally:
        overwrite(state, before)


def overwrite(state: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for tensor, value in zip(state, values, strict=True):
        tensor.copy_(value)


def _replay(step: Callable[[], Tensor]) -> Callable[[], Tensor]:
    # Libraries set themselves up at their first call, which a capture doesn't allow.
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(_WARM_UP_RUNS):
            step()
    torch.cuda.current_stream().wait_stream(stream)
    # A capture that fails doesn't put the thread's stream back, so the outer context does.
    capture = torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local")
    with torch.cuda.stream(stream), capture:
        result = step()

    def replay() -> Tensor:
        graph.replay()
        return result

    return replay
