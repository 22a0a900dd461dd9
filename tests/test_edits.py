"""From a fixed prediction to the edited file. No generator runs; `$0` marks the comment."""

import ast
import random
import sysconfig
import textwrap
from itertools import islice
from pathlib import Path

import pytest

from contextor.candidate import Candidate
from contextor.context.compiling import compiles
from contextor.context.lines import BOM, with_insertions
from contextor.context.request import read
from contextor.devices import CPU
from contextor.pipeline import Pipeline
from contextor.ranking.confidence import CONFIDENT
from contextor.sources.context.model import ContextModel
from contextor.sources.context.source import ContextSource
from random_edits import checked_edits
from shipped import shipped_engine


class Predicts:
    def __init__(self, *codes):
        self.codes = codes

    def propose(self, request, target):
        return [Candidate(ast.parse(code), {"generated": 1, "coverage": 4}) for code in self.codes]


def pipeline_of(**sources):
    """The context model's folder doesn't exist, so that only these sources answer."""
    engine = shipped_engine()
    absent = ContextModel(CPU, lambda _: None)
    absent.use("no such folder")
    context = ContextSource(absent, engine.workspace, None)
    return Pipeline(sources, [], engine.sce, context, engine.language_model, pytest.fail)


def suggest(text, line, *predictions):
    request = read(text, line)
    return pipeline_of(test=Predicts(*predictions)).suggest(request, 5) if request else []


def edit(before, *predictions):
    """The file after the best suggestion, or None."""
    text, line = before.replace("$0", ""), before.partition("$0")[0].count("\n")
    found = suggest(text, line, *predictions)
    return with_insertions(text, found[0].insertions) if found else None


def inserted(before, *predictions):
    after = edit(before, *predictions)
    comment = before.partition("$0")[0].rpartition("#")[2]
    return after and after.partition(f"#{comment}\n")[2].removesuffix(before.partition("$0\n")[2])


@pytest.mark.parametrize("unit", ["\t", "  ", "    "])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start", ["", BOM])
@pytest.mark.parametrize("has_final_newline", [True, False])
def test_the_edit_follows_the_file(unit, newline, start, has_final_newline):
    def saved(text):
        text = textwrap.dedent(text).strip("\n") + "\n" * has_final_newline
        return start + text.replace("    ", unit).replace("\n", newline)

    before = saved("""
        def café(paths):
            # list each 🙂
    """)
    [found] = suggest(before, 1, "for p in paths:\n    print(os.listdir(p))")
    assert with_insertions(before, found.insertions) == saved("""
        import os


        def café(paths):
            # list each 🙂
            for p in paths:
                print(os.listdir(p))
    """)


@pytest.mark.parametrize(
    ("before", "indent"),
    [
        ("def f():\n    x = 1\n# show$0\n    y = 2\n", "    "),
        ("def f():\n# show$0\n    y = 2\n", "    "),
        ("def f():\n# show$0\n", "    "),
        ("x = 1\n      # show$0\n", ""),
        ("if x:\n    pass\n# show$0\nelse:\n    pass\n", "    "),
        ("try:\n    pass\n# show$0\nexcept E:\n    pass\n", "    "),
        ("if x:\n    pass\n    # show$0\ny = 1\n", "    "),
        ("if x:\n    pass\n# show$0\n", ""),
        ("def f():\n    # show$0\n\ny = (\n", "    "),
    ],
)
def test_code_takes_an_indentation_that_keeps_the_blocks(before, indent):
    assert inserted(before, "print(1)") == f"{indent}print(1)\n"


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("", "import os\n\n"),
        ("x = 1\n", "import os\n\nx = 1\n"),
        ("#!/bin/python\n# coding: utf-8\n", "#!/bin/python\n# coding: utf-8\nimport os\n\n"),
        ("# Licence.\n\n", "# Licence.\n\nimport os\n\n"),
        ('"""Docs."""\n\n', '"""Docs."""\n\nimport os\n\n'),
        (
            '"""Docs."""\nfrom __future__ import annotations\n',
            '"""Docs."""\nfrom __future__ import annotations\nimport os\n',
        ),
        ("from a import (\n    b,\n)\n", "from a import (\n    b,\n)\nimport os\n"),
        ("# Copyright X\nx = 1\n", "# Copyright X\nimport os\n\nx = 1\n"),
        ("if TYPE_CHECKING:\n    import os\n", "import os\n\nif TYPE_CHECKING:\n    import os\n"),
        (
            "import sys\nsys.path.append(1)\nimport a\n",
            "import sys\nsys.path.append(1)\nimport a\nimport os\n",
        ),
        ("import sys, os\n", "import sys, os\n"),
        ("import os.path\n", "import os.path\n"),
        ("def f():\n    import os\n", "import os\n\n\ndef f():\n    import os\n"),
    ],
)
def test_an_import_is_added_once_in_its_place(head, expected):
    assert edit(f"{head}# show$0\n", "print(os.sep)") == f"{expected}# show\nprint(os.sep)\n"


@pytest.mark.parametrize(
    ("head", "value", "added", "written"),
    [
        ("import numpy", "np.pi", (), "numpy.pi"),
        ("", "np.pi", ("import numpy as np",), "np.pi"),
        ("", "plt.gca", ("import matplotlib.pyplot as plt",), "plt.gca"),
        ("import pathlib", "Path", (), "pathlib.Path"),
        ("from collections import Counter", "collections.Counter", (), "Counter"),
        ("from datetime import datetime", "datetime.datetime.now", (), "datetime.now"),
        ("from datetime import datetime", "datetime.now", (), "datetime.now"),
        ("from datetime import datetime", "datetime.date", ("from datetime import date",), "date"),
        ("", "urllib.parse.quote", ("import urllib.parse",), "urllib.parse.quote"),
        ("import urllib.error", "urllib.parse", ("import urllib.parse",), "urllib.parse"),
        ("import jax.numpy as np", "np.pi", (), "np.pi"),
        ("time = load()", "time.hour", (), "time.hour"),
        ("time = 3", "time.sleep", ("from time import sleep",), "sleep"),
        ("from a import *; random(1)", "random.choice", ("from random import choice",), "choice"),
    ],
)
def test_imports_reuse_the_files_forms(head, value, added, written):
    [found] = suggest(f"{head}\n# show\n", 1, f"print({value})")
    assert (found.imports, found.code) == (added, f"print({written})")


@pytest.mark.parametrize(
    ("head", "prediction", "code"),
    [
        ("parcels = []", "len(parcels)", "parcel_count = len(parcels)"),
        ("xs = []; sorted_xs = 1", "sorted(xs)", "result = sorted(xs)"),
        ("xs = []", "sum((x['price'] for x in xs))", 'total_price = sum(x["price"] for x in xs)'),
        ("xs = []", "xs.sort()", "xs.sort()"),
        ("cities = []", "print([x for x in cities])", "print([city for city in cities])"),
        ("cities = city = []", "print([x for x in cities])", "print([x for x in cities])"),
        ("lists = []", "lists.sort(key=lambda x: x[0])", "lists.sort(key=lambda x: x[0])"),
        ("rows = []", "rows.sort(key=lambda x: x[0])", "rows.sort(key=lambda row: row[0])"),
        ("def get_tax(): return 1", "get_tax()", "tax = get_tax()"),
        ("def tidy(): print(1)", "tidy()", "tidy()"),
        ("s = {'k': 1}", 'print(f"{s[\'k\']}!", "it\'s")', 'print(f\'{s["k"]}!\', "it\'s")'),
        ("", "print('\\\\d+', '\\n\\\\', 'é')", 'print(r"\\d+", "\\n\\\\", "é")'),
        ("f = 1", "with open('a') as f:\n f.read()", 'with open("a") as f_2:\n    f_2.read()'),
        ("n = 1", "n = n + 1", "n = n + 1"),
        ("xs = [1]", "sum = sum(xs)", "sum_2 = sum(xs)"),
        ("import time", "time = time.time()", "time_2 = time.time()"),
        ("def it(): pass", "it = 1", "it_2 = 1"),
        ("result = f(,,)\nn = 1", "n + 1", "result_2 = n + 1"),
        ("def f(a,\n      b):\n    pass", "if f: f(1, 2)", "if f:\n    f(1, 2)"),
    ],
)
def test_code_is_finished(head, prediction, code):
    assert inserted(f"{head}\n# do it$0\n", prediction) == f"{code}\n"


@pytest.mark.parametrize(
    ("before", "prediction"),
    [
        ("# do it$0\n", "return 1"),
        ("# do it$0\n", "print(end=1, end=2)"),
        ("x = (\n\n\nclass A:\n    # do it$0\n    pass\n", "return 1"),
        ("# shuffle$0\n", "statistics.shufle([])"),
        ("s = 'a'\n# add to s$0\n", "s.append(1)"),
        ("p = 'a'\n# size of p$0\n", "os.remove(p)"),
        ("db = load()\n# delete the old rows$0\n", "db.execute('DELETE FROM rows')"),
        ("db = load()\n# count all the rows$0\n", "db.execute('DELETE FROM rows')"),
        ("s = 'a'\n# parse s$0\n", "eval(s)"),
        ("s = 'a'\n# run s$0\n", "subprocess.run(s, shell=True)"),
        ("def f(x):\n    # give x$0\n    return 1\n", "yield x"),
        ("n = 0\ndef f():\n    # increment n$0\n    pass\n", "n += 1"),
        ("def main(): pass\n# define main$0\n", "def main(): pass"),
        ("p = 'a'\n# split p on the delimiter$0\n", "shutil.rmtree(p)"),
        ("p = 'a'\n# remove whitespace from p$0\n", "os.remove(p)"),
        ("p = 'a'\n# don't delete p, list it$0\n", "shutil.rmtree(p)"),
        ("from os import remove\np = 'a'\n# show p$0\n", "remove(p)"),
        ("p = 'a'\n# show p$0\n", "subprocess.run(['rm', '-rf', p])"),
        ("s = 'a'\n# print the execution time$0\n", "eval(s)"),
        ("s = 'a'\n# print s to the console$0\n", "os.system(s)"),
        ("def f():\n    # now$0\n    time = \n", "time.time()"),
        ("n = 0\ndef f():\n    # next$0\n    n = \n", "n + 1"),
        ("xs = [1]\ndef f():\n    # count$0\n    xs = []\n", "len(xs)"),
        ("try: pass\nexcept E as e: pass\n# show$0\n", "print(e)"),
    ],
)
def test_unsafe_or_impossible_code_is_dropped(before, prediction):
    assert edit(before, prediction) is None


@pytest.mark.parametrize(
    ("comment", "pattern", "written"),
    [
        ("split on '.' or '|'", ".||", r'r"\.|\|"'),
        ("between '(' and ')'", "((.*?))", r'r"\((.*?)\)"'),
        ("split on '.' or '!'", "[.!]", '"[.!]"'),
        ("split on '+', keeping it", "(+)", r'r"(\+)"'),
        ("split on the pattern 'a|b'", "a|b", '"a|b"'),
        ("split on '.' or '?'", r"\.|\?", r'r"\.|\?"'),
    ],
)
def test_a_quoted_mark_in_a_pattern_stays_a_mark(comment, pattern, written):
    found = suggest(f"s = input()\n# {comment}\n", 1, f"re.split({pattern!r}, s)")
    assert [s.code for s in found] == [f"parts = re.split({written}, s)"]


@pytest.mark.parametrize("comment", ["delete p", "remove the file in p", "get rid of p"])
def test_deleting_is_offered_when_asked_for(comment):
    assert inserted(f"import os\np = 'a'\n# {comment}$0\n", "os.remove(p)") == "os.remove(p)\n"


def test_a_bom_before_another_definition_does_not_stop_an_import():
    after = edit(f"{BOM}def f(): ...\n@g\ndef h(): ...\n# show$0\n", "print(os.sep)")
    assert after.startswith(f"{BOM}import os\n")


def test_an_undefined_name_must_be_the_comments_own_word_and_is_never_confident():
    [found] = suggest("xs = []\n# print the tax\n", 1, "print(df)", "print(tax)")
    assert (found.code, found.is_confident) == ("print(tax)", False)
    assert found.confidence >= CONFIDENT


def test_a_key_that_the_file_does_not_show_ranks_lower_and_is_never_confident():
    text, codes = "d = {'age': 1}\n# print its value\n", ["print(d['years'])", "print(d['age'])"]
    assert suggest(text, 1, *codes)[0].code == "print(d['age'])"
    assert [suggest(text, 1, code)[0].is_confident for code in codes] == [False, True]


@pytest.mark.parametrize("lead", ["n = ", "n =", "return ", "self.n: int = "])
def test_a_begun_line_gets_an_expression(lead):
    after = edit(f"def f(self, xs):\n    # how many$0\n    {lead}\n", "xs.sort()", "len(xs)")
    assert after.endswith(f"# how many\n    {lead.strip()} len(xs)\n")


def test_an_edit_anywhere_in_real_code_adds_one_statement_and_changes_no_other():
    rng, edits = random.Random(0), 0
    lines = Path(sysconfig.get_path("stdlib"), "sched.py").read_text("utf-8").split("\n")
    lines = [line for line in lines if not line.strip().startswith("#")]

    class WithoutTheNewCode(ast.NodeTransformer):
        def visit(self, node):
            is_new = isinstance(node, ast.If | ast.Import) and ast.unparse(node) in new
            return None if is_new else self.generic_visit(node)

    new = ("if 7:\n    print(os.sep)", "import os")
    for _ in range(150):
        line, indent = rng.randrange(len(lines)), " " * rng.choice((0, 2, 4, 8, 12))
        text = "\n".join([*lines[:line], f"{indent}# show it", *lines[line:]])
        for found in suggest(text, line, new[0]):
            after = with_insertions(text, found.insertions)
            assert compiles(after)
            rest = WithoutTheNewCode().visit(ast.parse(after))
            assert ast.dump(rest) == ast.dump(ast.parse(text))
            edits += 1
    assert edits > 40


def test_real_suggestions_anywhere_in_the_standard_library_leave_it_whole():
    assert sum(islice(checked_edits(shipped_engine().pipeline, seed=0), 40)) > 30


@pytest.mark.parametrize(
    ("before", "prediction", "code"),
    [
        ("class A:\n  n = 1\n  # size$0\n", "def size(): return 1", "def size(self):"),
        ("class A:\n  n = 1\n  # add$0\n", "def add(self, k): pass", "def add(self, k):"),
        ("def f():\n  row = 1\ndef g(a):\n  # first$0\n", "row = a[0]", "row = a[0]"),
        ("for r in a:\n  pass\n# show$0\n", "for r in 'ab': print(r)", "for r in"),
        ("for r in a:\n  pass\n# show$0\nf(r)\n", "for r in 'ab': print(r)", "for r_2 in"),
        ("best = None\n# choose$0\n", "best = 1", "best = 1"),
        ("best = 2\n# choose$0\n", "best = 1", "best_2 = 1"),
        ("best = 2\nif best:\n  best = 3\nelse:\n  # choose$0\n", "best = 1", "best_2 = 1"),
        ("a = [1]\n# how many$0\nprint(size)\n", "n = len(a)", "size = len(a)"),
        ("a = [1]\n# count a, call it k$0\nprint(size)\n", "len(a)", "k = len(a)"),
        ("# rows of k.csv, called k$0\n", "n = list(open('k.csv'))", "k = list("),
        ("# path of a folder called k$0\n", "p = Path('k')", "p = Path("),
        ("a = [1]\n# how many$0\nshow(spark.version)\n", "n = len(a)", "n = len(a)"),
    ],
)
def test_names_fit_the_place(before, prediction, code):
    assert inserted(before, prediction).strip().startswith(code)
