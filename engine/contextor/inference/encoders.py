"""Build the encoder that a checkpoint describes, for its weights to be loaded into."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

from contextor.inference.bert import Bert, is_plain_bert

if TYPE_CHECKING:
    from transformers import PreTrainedModel


def empty_encoder(config: Mapping[str, Any], is_for_serving: bool) -> "PreTrainedModel":
    """One that is for serving can be neither trained nor saved."""
    if is_for_serving and is_plain_bert(config):
        return cast("PreTrainedModel", Bert(config))
    from transformers import AutoConfig, AutoModel

    return cast("PreTrainedModel", AutoModel.from_config(AutoConfig.for_model(**config)))
