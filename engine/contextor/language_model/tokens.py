"""A language model's prompt as tokens, in the form that the model knows."""

import json
import re
from typing import NamedTuple

from llguidance import LLTokenizer
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerBase

from contextor.language_model.prompt import Prompt
from contextor.models.causal.vocabulary import Vocabulary

_MIDDLE_MARKS = (
    ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"),
    ("<fim_prefix>", "<fim_suffix>", "<fim_middle>"),
)
_WORDS = "CONTEXTOR_REQUEST"
_CONTROL = re.compile(r"<.+>")


class Healed(NamedTuple):
    tokens: list[int]
    text: str  # The end of the prompt, which the tokens lack and the model has to write again.


class Tokens(Vocabulary):
    def __init__(self, tokenizer: PreTrainedTokenizerBase, width: int) -> None:
        """`width` is that of the logits."""
        text = tokenizer.backend_tokenizer.to_str()
        described = json.loads(text)
        added = described["added_tokens"]
        controls = {t["content"]: t["id"] for t in added if _CONTROL.fullmatch(t["content"])}
        # Without them, a file that has `<|endoftext|>` in it is read as that text.
        described["added_tokens"] = [t for t in added if t["content"] not in controls]
        self._plain = Tokenizer.from_str(json.dumps(described))
        self._plain.no_truncation()
        self._plain.no_padding()
        table = LLTokenizer(text, max(width, len(tokenizer)), eos_token=tokenizer.eos_token_id)
        fence = [t for t in self.encode("```")[:1] if table.decode_bytes([t]).startswith(b"``")]
        super().__init__(table, width, [*controls.values(), *fence])
        self._start = [t for t in tokenizer.encode("")[:1] if t == tokenizer.bos_token_id]
        found = ([controls[m] for m in ms] for ms in _MIDDLE_MARKS if controls.keys() >= set(ms))
        self._middle_marks = next(found, [])
        self._turns = _around_a_request(tokenizer) if not self._middle_marks else []

    def encode(self, text: str) -> list[int]:
        printable = text.encode("utf-8", "replace").decode()
        return list(self._plain.encode(printable, add_special_tokens=False).ids)

    def healed(self, prompt: Prompt, limit: int) -> Healed:
        """At most `limit` tokens, in the form that the model knows best.

        That is filling in the middle, or else the answer to a request, or else plain text.
        """
        before, end = self.encode(prompt.before), b""
        while not end or end[0] & 0xC0 == 0x80:  # A character may span tokens.
            end = self.bytes_of(before.pop()) + end
        if self._middle_marks:
            prefix, suffix, middle = self._middle_marks
            after = self.encode(prompt.after)[: limit // 4]
            start, stop = [*self._start, prefix], [suffix, *after, middle]
        elif self._turns:
            asked = self.encode(prompt.request)[: limit // 4]
            start, stop = (
                [*self._turns[0], *asked, *self._turns[1], *self.encode("```python\n")],
                [],
            )
        else:
            start, stop = self._start, []
        kept = before[max(len(start) + len(before) + len(stop) - limit, 0) :]
        return Healed([*start, *kept, *stop], end.decode())

    def continued(self, prompt: Prompt, healed: Healed, text: str) -> list[int]:
        """The tokens in which the model would write `text` after the prompt."""
        line = prompt.before.rpartition("\n")[2]
        alone, joined = self.encode(line), self.encode(line + text)
        # A tokenizer may put a space before a text, so this one can't be encoded by itself.
        length = len(healed.text.encode())
        while length > 0 and alone:
            length -= len(self.bytes_of(alone.pop()))
        if joined[: len(alone)] == alone:
            return joined[len(alone) :]
        return self.encode(healed.text + text)


def _around_a_request(tokenizer: PreTrainedTokenizerBase) -> list[list[int]]:
    """The tokens before a user's words, and those from there to the answer. Or nothing."""
    if not tokenizer.chat_template:
        return []
    turn = [{"role": "user", "content": _WORDS}]
    text = str(tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True))
    return [tokenizer.encode(part, add_special_tokens=False) for part in text.split(_WORDS)]
