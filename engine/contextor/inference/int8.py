"""Matrix products in int8, which x86 CPUs do about twice as fast as float32."""

import math
import warnings
from collections.abc import Callable
from functools import cached_property

import torch
from torch import Tensor, nn

from contextor.inference.hadamard import BLOCK, hadamard

# Or torch asks packed weights for a `__torch_function__`, which takes longer than a small product.
_without_overrides = torch._C.DisableTorchFunctionSubclass
MakeLinear = Callable[[Tensor, Tensor | None], nn.Module]  # From a weight and a bias.


def has_int8(device: torch.device) -> bool:
    """Torch has announced the end of its quantized types, and only x86 builds have FBGEMM."""
    has_kernels = "fbgemm" in torch.backends.quantized.supported_engines
    is_wide = bool(torch.cpu.get_capabilities().get("avx2"))
    return device.type == "cpu" and has_kernels and is_wide and hasattr(torch, "qint8")


class Int8Linear(nn.Module):
    """Each row of the weights has its own scale. Inputs are rounded to 7 bits at every call."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._packed = _packed(weight.detach().float(), bias)
        # The bare operator: its Python wrapper takes a third as long as a small product.
        self._product = torch.ops.quantized.linear_dynamic.op

    def forward(self, inputs: Tensor) -> Tensor:
        with _without_overrides():  # With an eighth bit, AVX2's sums of pairs could overflow.
            return self._product(inputs, self._packed, True)  # type: ignore[no-any-return]


class RotatedInt8Linear(nn.Module):
    """For pretrained models, where a few inputs are so large that the rest would round to zero.

    Inputs and weights are both turned by a Hadamard matrix, a block at a time. The product stays
    the same, and each large input is spread over its block. Each token then has its own scale.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._rotation = torch.from_numpy(hadamard(math.gcd(weight.shape[1], BLOCK)))
        self._packed = _packed(self._rotated(weight.detach().float()), None)
        self._product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.op
        self.bias = None if bias is None else bias.detach().float()

    def forward(self, inputs: Tensor) -> Tensor:
        rotated = self._rotated(inputs)
        scales = rotated.abs().amax(-1, keepdim=True).clamp_min_(1e-12)
        with _without_overrides():
            outputs: Tensor = self._product(rotated.div_(scales), 1 / 63, 63, self._packed)
        return outputs.mul_(scales) if self.bias is None else self.bias.addcmul(outputs, scales)

    @cached_property
    def weight(self) -> Tensor:
        """Some models read a layer's weights. The rotation is its own inverse."""
        return self._rotated(torch.ops.quantized.linear_unpack(self._packed)[0].dequantize())

    def _rotated(self, rows: Tensor) -> Tensor:
        return rows.reshape(-1, len(self._rotation)).mm(self._rotation).view(rows.shape)


def _packed(weight: Tensor, bias: Tensor | None) -> object:
    scales = weight.abs().amax(1).clamp(min=1e-12) / 127
    zeros = torch.zeros(len(scales), dtype=torch.long)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        rounded = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(rounded, None if bias is None else bias.detach())


def replace_linears(module: nn.Module, make: MakeLinear) -> None:
    for name, child in list(module.named_children()):
        if type(child) is nn.Linear:
            setattr(module, name, make(child.weight, child.bias))
        else:
            replace_linears(child, make)
