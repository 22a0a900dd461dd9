"""`contextor eval`: CoNaLa's rows, with an empty scope."""

from pathlib import Path

from tqdm import tqdm

from contextor.devices import Notify, choose_device
from contextor.errors import ContextorError
from contextor.evaluation.rows import is_dev, read_rows
from contextor.evaluation.scoring import Scores, score
from contextor.recipes.example import Example
from contextor.seq2tree.checkpoint import SHIPPED
from contextor.seq2tree.proposer import Seq2Tree


def evaluate(data: Path, split: str, model: str, device: str, notify: Notify) -> Scores:
    if split == "test":
        rows = read_rows(data, "conala-test")
    elif not (rows := list(filter(is_dev, read_rows(data, "conala-train")))):
        raise ContextorError(f"conala-train.jsonl in {data} is too small to have dev rows")
    generator = Seq2Tree(Path(model or SHIPPED).expanduser(), choose_device(device, notify), notify)
    examples = [Example("", row.intent, row.snippet) for row in rows]
    return score(generator, tqdm(examples, disable=None))
