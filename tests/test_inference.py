"""The fast parts that serve, against the plain ones that they replace."""

import copy

import pytest
import torch
from torch.nn.functional import linear
from transformers import Qwen2Config, Qwen2ForCausalLM

from contextor.devices import CPU
from contextor.inference.bert import Bert
from contextor.inference.encoders import empty_encoder
from contextor.inference.int8 import Int8Linear, RotatedInt8Linear, has_int8, replace_linears
from contextor.inference.joining import join_linears
from tiny import tiny_bert

needs_int8 = pytest.mark.skipif(not has_int8(CPU), reason="this torch or CPU has no int8 products")


@torch.no_grad()
def test_our_bert_gives_what_transformers_does():
    theirs = tiny_bert()[0].eval()
    for parameter in theirs.parameters():
        parameter.normal_(std=0.5)
    ours = empty_encoder(theirs.config.to_dict(), is_for_serving=True)
    ours.load_state_dict(theirs.state_dict(), assign=True)
    pieces, mask = torch.randint(30, (3, 7)), torch.arange(7) < torch.tensor([[7], [2], [5]])
    one, other = (
        m(input_ids=pieces, attention_mask=mask).last_hidden_state for m in (ours, theirs)
    )
    assert isinstance(ours, Bert) and torch.allclose(one[mask], other[mask], atol=1e-4)


def test_another_kind_of_encoder_is_served_by_transformers():
    config = tiny_bert()[0].config.to_dict() | {"hidden_act": "relu"}
    assert not isinstance(empty_encoder(config, is_for_serving=True), Bert)


@needs_int8
def test_rotation_keeps_small_inputs_beside_a_huge_one():
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(48, 192), torch.randn(48), torch.randn(5, 192)
    inputs[:, 3], weight[:, 3], inputs[0] = 40, 0, 100 * inputs[0]
    exact = linear(inputs, weight, bias)[1:]
    plain, rotated = (kind(weight, bias)(inputs)[1:] for kind in (Int8Linear, RotatedInt8Linear))
    assert (rotated - exact).norm() < 0.06 * exact.norm() < (plain - exact).norm()


@needs_int8
def test_rotated_weights_can_be_read_back():
    weight = torch.randn(8, 192, generator=torch.Generator().manual_seed(0))
    assert torch.allclose(RotatedInt8Linear(weight, None).weight, weight, atol=0.05)


@needs_int8
def test_a_rotated_row_does_not_depend_on_its_batch():
    torch.manual_seed(0)
    product, inputs = RotatedInt8Linear(torch.randn(8, 64), None), torch.randn(4, 64)
    assert torch.allclose(product(inputs[:1]), product(inputs)[:1], atol=1e-4)


@needs_int8
@torch.no_grad()
def test_joined_products_give_what_separate_ones_do():
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    separate = Qwen2ForCausalLM(Qwen2Config(vocab_size=50, **shape, **heads)).eval()
    for parameter in separate.parameters():
        parameter.normal_(std=0.2)
    joined, made = copy.deepcopy(separate), []

    def make(weight, bias):
        made.append(len(weight))
        return RotatedInt8Linear(weight, bias)

    join_linears(joined, make)
    assert made == [64 + 32 + 32, 128 + 128] * 2
    for model in (separate, joined):
        replace_linears(model, RotatedInt8Linear)
    for tokens in torch.randint(50, (2, 1, 9)):
        assert torch.allclose(joined(tokens).logits, separate(tokens).logits, atol=1e-4)
