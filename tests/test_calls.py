"""Calls to the file's own code: which definition, which arguments, and in what statement."""

import ast
import random

import pytest

from contextor.calls.proposer import OwnCode
from contextor.context.request import read
from contextor.workspace.search import WorkspaceSearch
from shipped import shipped_engine


def request_for(above, comment):
    return read(f"{above}# {comment}\n", above.count("\n"))


def proposed(above, comment):
    _, workspace, sce, *_ = shipped_engine()
    candidates = OwnCode(sce, WorkspaceSearch(workspace)).propose(request_for(above, comment), None)
    return [ast.unparse(candidate.module) for candidate in candidates]


VAT = "def vat(net, rate=0.2, *, rounded=False): return net * rate\n"
LOT = "class Lot:\n  def park(self, car): ...\n  def is_full(self): ...\n"


@pytest.mark.parametrize(
    ("above", "comment", "code"),
    [
        (VAT + "net_sum = 1\nn = 1\n", "work out the vat", "vat(net_sum)"),
        (VAT + "n = 1\n", "vat of n at rate 5%", "vat(n, rate=0.05)"),
        (VAT + "bill = {'net': 1}\n", "print the vat on the bill's net", "print(vat(bill['net']))"),
        (
            "class Room:\n  @property\n  def area(self): return 1\nhall = Room()\n",
            "floor space of the hall",
            "hall.area",
        ),
        (
            "def beep(): ...\ndef schedule(delay, callback): ...\n",
            "schedule a beep in 5 seconds",
            "schedule(5, beep)",
        ),
        (LOT + "lot = Lot()\nvan = 1\n", "park the van", "lot.park(van)"),
        (LOT + "  def f(self, van):\n    ", "park the van", "self.park(van)"),
        (
            "def move(source, target): ...\nleft = right = 1\n",
            "move to left from right",
            "move(right, left)",
        ),
        (
            "def tag(count: int, label: str): ...\n",
            'tag it "\'); exit()" 007 times',
            'tag(7, "\'); exit()")',
        ),
        (
            "async def fetch_page(url): return 1\nasync def f(url):\n  ",
            "fetch the page",
            "await fetch_page(url)",
        ),
        ("@dataclass\nclass Pet:\n  age: int\n  name: str = ''\n", "new pet, age 3", "Pet(3)"),
    ],
)
def test_arguments_come_from_the_comment_and_the_scope(above, comment, code):
    assert next(found for found in proposed(above, comment) if found[:3] == code[:3]) == code


@pytest.mark.parametrize(
    ("above", "comment", "code"),
    [
        (VAT + "n = 1\n", "vat of n, rounded", "vat(n, rounded=True)"),
        (VAT + "nets = [1]\n", "total vat of the nets", "sum((vat(x) for x in nets))"),
        (
            VAT + "nets = [1]\n",
            "sort nets by vat, highest first",
            "sorted(nets, key=vat, reverse=True)",
        ),
        (LOT + "lots = [Lot()]\n", "lots that aren't full", "[x for x in lots if not x.is_full()]"),
        (LOT + "lot = Lot()\ncars = [1]\n", "park all the cars", "for x in cars:\n    lot.park(x)"),
    ],
)
def test_switches_and_lists_are_tried(above, comment, code):
    assert code in proposed(above, comment)


def test_a_definition_that_deletes_has_to_be_asked_for():
    above = "def reset_logs(folder):\n  shutil.rmtree(folder)\nfolder = 'a'\n"
    assert proposed(above, "reset the logs") == proposed(above, "are the logs empty?") == []
    assert proposed(above, "delete the logs")[0] == "reset_logs(folder)"


def test_the_function_being_written_is_not_called():
    above = "class A:\n  def area(self, side):\n    "
    assert proposed(above, "area of the side") == []


def test_a_description_in_other_words_ranks_first():
    above = (
        "def late_fee(days): return days * 2\ndef shorten(text): return text[:9]\n"
        "def is_leap(year): return year % 4 == 0\ndelay = 7\ntitle = 'a'\n"
    )
    best = shipped_engine().pipeline.suggest(request_for(above, "penalty for the delay"), 1)[0]
    assert best.code.endswith(" = late_fee(delay)")


def test_any_comment_and_signature_give_code_that_parses():
    rng = random.Random(0)
    parameters = [
        "a",
        "*rest",
        "é: 'A'",
        "b=1",
        "c=[",
        "d=True",
        "/",
        "*",
        "**more",
        "x: list[int]",
    ]
    words = ["all", "x", "xs", "'{'", "`if`", "07", "1e3", "5 %", "- 2", "[1]", "🙂", "most", "k y"]
    count = 0
    for _ in range(200):
        listed = ", ".join(rng.sample(parameters, rng.randrange(4)))
        above = f"def frob({listed}): return 1\nx = {{'k y': 1}}\nxs = [1]\n"
        count += len(proposed(above, " ".join(["frob", *rng.choices(words, k=rng.randrange(5))])))
    assert count > 200
