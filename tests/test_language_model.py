"""The language model's parts: its prompt, cache, masks, stopping and tidying."""

import ast
import math
from functools import partial

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, MambaConfig, MistralConfig, RwkvConfig

from contextor.checks.rejection import Rejected
from contextor.checks.risks import check_risks
from contextor.context.empty_function import empty_function_at, read_empty_function
from contextor.context.request import read
from contextor.devices import CPU
from contextor.errors import ContextorError
from contextor.language_model.asking import asked_by
from contextor.language_model.decoding import Rules, decode, parsed
from contextor.language_model.loading import load_model, placed
from contextor.language_model.network import Network
from contextor.language_model.prompt import build_prompt
from contextor.language_model.steering import doubt, may_begin
from contextor.language_model.stopping import is_met
from contextor.language_model.tidying import tidied
from contextor.language_model.tokens import Tokens
from contextor.language_model.writer import Writer
from contextor.models.causal.reader import Branch, Reader, shared_length
from tiny_language_model import MIDDLE_MARKS, downloaded_smol, save_tiny_qwen

SHAPE = {"vocab_size": 40, "hidden_size": 64, "intermediate_size": 32, "num_hidden_layers": 2}


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return save_tiny_qwen(tmp_path_factory.mktemp("qwen"))


@pytest.fixture(scope="module")
def smol_tokens():
    tokenizer = AutoTokenizer.from_pretrained(downloaded_smol(), local_files_only=True)
    return Tokens(tokenizer, len(tokenizer))


def request_at(text):
    return read(text.replace("$0", ""), text[: text.index("$0")].count("\n"))


def predicted(reader, tokens, count=1):
    reader.begin([])
    return torch.from_numpy(reader.log_probabilities([Branch(tokens, count)])[0])


def prompt_of(text, budget=1000):
    return build_prompt(request_at(text), [], budget, lambda line: len(line.split()))


def test_a_files_style_does_not_reach_the_prompt():
    clean = "def f(é):\n    if é:\n        # halve it$0\n        pass\n"
    saved = "\ufeff" + clean.replace("    ", "\t").replace("\n", "\r\n").replace("it$", "it  $")
    assert prompt_of(saved) == prompt_of(clean.replace("    ", "  ")) == prompt_of(clean)
    assert prompt_of(clean).before.endswith("\n        # halve it")
    assert prompt_of(clean).level == 2


def test_a_begun_line_ends_the_prompt_without_its_space():
    prompt = prompt_of("# halve it$0\nhalf = ")
    assert (prompt.before, prompt.level) == ("# halve it\nhalf =", None)


def test_a_long_file_keeps_its_imports_headers_and_mentioned_names():
    filler = "".join(f"        step_{n} = {n}\n" for n in range(300))
    head = "import csv\nRATES = {\n    1: 2,\n}\nOTHER = 1\nclass Shop:\n    def sell(self):\n"
    before = prompt_of(f"{head}{filler}        # sum the rates$0\n", budget=80).before
    assert before.startswith("import csv\nRATES = {...}\nclass Shop:\n    def sell(self):\n")
    assert "step_299" in before and len(before.split()) < 90
    ast.parse(before)


@pytest.mark.parametrize("lines", [1, 80])
def test_a_docstring_ends_the_prompt_however_long_it_is(lines):
    docstring = "Halve a, and round. " * 20 + "\n    More about it." * lines
    request = read_empty_function(f'x = 1\ndef f(a):\n    """{docstring}"""\n    # later\n', 1)
    before = build_prompt(request, [], 10, lambda line: len(line.split())).before
    assert ast.get_docstring(ast.parse(before).body[-1]).startswith("Halve a, and round. " * 19)


@pytest.mark.parametrize(
    "code",
    [
        "try:\n    from os import remove as r\n    r(p)\nexcept OSError:\n    pass",
        "with open(p, 'w') as f:\n    f.write('Hello')",
        "Path(p).write_text('Hello')",
    ],
)
def test_reading_a_file_never_harms_it(code):
    with pytest.raises(Rejected, match="doesn't ask"):
        check_risks(ast.parse(code), "read the file p", [])


OVERWRITING = ast.parse("with open(p, 'w') as f:\n    f.write(text)")


@pytest.mark.parametrize(
    "comment",
    [
        "append text to the log, one per line",
        "write text at the end of the log",
        "open log.txt in append mode and write msg",
        "append line to `notes_path` and save",
        "add a new line to log.txt",
    ],
)
def test_appending_to_a_file_never_empties_it(comment):
    with pytest.raises(Rejected, match="overwrites a file"):
        check_risks(OVERWRITING, comment, [])


@pytest.mark.parametrize(
    "comment",
    [
        "append x to rows and write them to out.csv",
        "write lines to out.txt with a newline at the end of each",
        "write the appendix to out.txt",
        "append entry to data.json",
        "add a column to data.csv",
    ],
)
def test_other_appending_may_overwrite_a_file(comment):
    check_risks(OVERWRITING, comment, [])


def test_a_new_definition_sees_only_the_constants_that_it_names():
    text = "LIMIT = 3\nRATE = 2\nxs = [1]\n# {}$0"
    assert prompt_of(text.format("`tax(n)` at RATE")).before.startswith("RATE = 2\nxs")
    assert prompt_of(text.format("`cap(n)` at the limit")).before.startswith("LIMIT = 3\nxs")
    assert prompt_of(text.format("tax on xs at RATE")).before.startswith("LIMIT")


@pytest.mark.parametrize(
    ("comment", "is_a_definition"),
    [
        ("Stack class with push and pop", True),
        ("to_roman converts a number", True),
        ("is Stack a subclass of list", False),
        ("write rows that are new to the log", False),
        ("average per class", False),
        ("count method calls", False),
        ("payment method counts", False),
        ("max_size is 5", False),
        ("len(rows), as text", False),
    ],
)
def test_which_comments_ask_for_a_definition(comment, is_a_definition):
    request = request_at(f"rows = [{{'method': 'card'}}]\n# {comment}$0")
    assert asked_by(request).definition == is_a_definition


@pytest.mark.parametrize(
    ("comment", "name"),
    [
        ("define bmi taking weight and height", "bmi"),
        ("write to_feet that converts metres", "to_feet"),
        ("write rows that are new", ""),
        ("write user_ids that failed to retry.txt", ""),
        ("define total which is the sum", ""),
        ("write lines taking only the first ten", ""),
        ("write user_data that contains emails to out.csv", ""),
        ("write lines that are blank to the log", ""),
        ("write function that adds", ""),
    ],
)
def test_a_new_function_gets_the_name_in_the_comment(comment, name):
    assert asked_by(request_at(f"rows = []\n# {comment}$0")).function_name == name


def test_the_middle_is_filled_where_the_tokenizer_has_the_marks(qwen):
    _, tokens = load_model(qwen, CPU)
    tokenizer = AutoTokenizer.from_pretrained(qwen)
    healed = tokens.healed(prompt_of("x = 1\n# double é$0\nprint(x)"), 400)
    prefix, middle, suffix = MIDDLE_MARKS
    assert healed.text == "é"  # Of two tokens.
    assert tokenizer.decode(healed.tokens) == f"{prefix}x = 1\n# double {suffix}\nprint(x){middle}"


def test_a_tuned_model_is_asked_and_the_file_begins_its_answer(smol_tokens):
    healed = smol_tokens.healed(prompt_of("x = 1\n# double it$0"), 400)
    text = AutoTokenizer.from_pretrained(downloaded_smol()).decode(healed.tokens) + healed.text
    assert text.endswith(
        "double it<|im_end|>\n<|im_start|>assistant\n```python\nx = 1\n# double it"
    )


def test_a_control_token_in_the_file_stays_text(qwen, smol_tokens):
    for tokens in (load_model(qwen, CPU)[1], smol_tokens):
        text = "a = '<|endoftext|><|fim_middle|><filename>'"
        encoded = tokens.encode(text)
        assert set(encoded).isdisjoint(tokens.ends)
        assert b"".join(map(tokens.bytes_of, encoded)) == text.encode()


@pytest.mark.parametrize("has_fixed_shapes", [False, True])
def test_the_cache_is_reused_and_changes_no_logit(qwen, has_fixed_shapes):
    model, read_counts = AutoModelForCausalLM.from_pretrained(qwen).eval(), []
    reader, first = Reader(Network(model, has_fixed_shapes)), list(range(5, 105))
    model.model.embed_tokens.register_forward_hook(lambda *a: read_counts.append(a[1][0].numel()))
    for tokens, count, new in (
        (first, 1, 100),
        ([*first, 7], 1, 1),
        ([*first[:90], 9, 9, 9], 2, 3),
        (first[:50], 3, 3),
    ):
        with torch.no_grad():
            whole = model(torch.tensor([tokens])).logits[0, -count:]
        read_counts.clear()
        assert torch.allclose(predicted(reader, tokens, count), whole.log_softmax(-1), atol=1e-3)
        assert sum(read_counts) == new


@torch.no_grad()
def test_a_sliding_window_rewinds_without_reading_all_again():
    torch.manual_seed(0)
    model, read_counts = random_model(MistralConfig(**SHAPE, sliding_window=4)), []
    model.model.embed_tokens.register_forward_hook(lambda *a: read_counts.append(a[1][0].numel()))
    reader, tokens = Reader(Network(model, has_fixed_shapes=True)), list(range(30))
    predicted(reader, [*tokens[:27], 7, 7, 7, 7, 7, 7])
    assert torch.allclose(
        predicted(reader, tokens),
        model(torch.tensor([tokens])).logits[0, -1:].log_softmax(-1),
        atol=1e-5,
    )
    assert read_counts == [33, 3, 30]


def test_a_model_that_would_ignore_the_cache_is_refused():
    with pytest.raises(ContextorError, match="keeps no cache"):
        Network(random_model(RwkvConfig(**SHAPE)), has_fixed_shapes=False)


@torch.no_grad()
def test_a_model_that_reads_its_layers_weights_runs_in_int8():
    torch.manual_seed(0)
    model, tokens = random_model(MambaConfig(**SHAPE)), list(range(20))
    whole = model(torch.tensor([tokens])).logits[0]
    reader = Reader(Network(placed(model, CPU), has_fixed_shapes=False))
    assert (predicted(reader, tokens, 20) - whole.log_softmax(-1)).norm() < 0.1 * whole.norm()


def test_off_the_cpu_rotary_frequencies_keep_their_precision():
    model = placed(random_model(MistralConfig(**SHAPE), dtype=torch.bfloat16), torch.device("meta"))
    assert (model.dtype, model.model.rotary_emb.inv_freq.dtype) == (torch.bfloat16, torch.float32)


def random_model(config, **options):
    return AutoModelForCausalLM.from_config(config, **options).eval()


def test_int8_stays_near_the_original(qwen):
    tokens = list(range(5, 45))
    with torch.no_grad():
        whole = AutoModelForCausalLM.from_pretrained(qwen)(torch.tensor([tokens])).logits[0]
    assert (
        predicted(load_model(qwen, CPU)[0], tokens, 40) - whole.log_softmax(-1)
    ).norm() < 0.1 * whole.norm()


class Fake:
    """A network whose `logits` come from all the tokens so far."""

    most_tokens, chunk, read_ahead, can_branch, can_rewind = 2000, 2000, 3, False, True
    seen = ()

    def read(self, reading):
        self.seen = [*self.seen[: reading.start], *reading.tokens]
        return self.logits(self.seen, len(reading.rows)).log_softmax(-1).numpy()


class Noise(Fake):
    """Prefers tokens at random, and ends lines often enough to finish statements."""

    def __init__(self, tokens, seed):
        self._random = torch.Generator().manual_seed(seed)
        self._liked = [t for text in ("\n", ")", "]", " ") for t in tokens.encode(text)]

    def logits(self, tokens, count):
        logits = torch.randn(count, 640, generator=self._random)
        logits[:, self._liked] += 2.5
        return logits


def test_whatever_the_logits_a_draft_is_whole_statements_or_nothing(qwen):
    _, tokens = load_model(qwen, CPU)
    prompt = prompt_of("def f():\n    # anything$0\n")
    rules = Rules(prompt.level, 60, math.inf, lambda *_: True, lambda _: True, lambda *_: 0)
    healed = tokens.healed(prompt, 400)
    drafts = [decode(Reader(Noise(tokens, seed)), tokens, healed, rules).text for seed in range(40)]
    assert sum(map(bool, drafts)) >= 10
    assert all(parsed(draft, 1) for draft in drafts if draft)


class Script(Fake):
    """Wants to write one text. Where that is forbidden, it goes on with the other."""

    def __init__(self, tokens, healed, *texts):
        self._scripts = [[*healed.tokens, *tokens.encode(healed.text + text)] for text in texts]
        self._end = tokens.ends[0]

    def logits(self, tokens, count):
        logits = torch.zeros(count, 49152)
        for row, length in enumerate(range(len(tokens) - count + 1, len(tokens) + 1)):
            for rank, script in reversed(list(enumerate(self._scripts))):
                if shared_length(script, tokens[:length]) == length:
                    logits[row, [*script, self._end][length]] = 9 - rank
        return logits


def drafted(tokens, text, *scripts, most_tokens=200):
    request, prompt = request_at(text), prompt_of(text)
    asked, healed = asked_by(request), tokens.healed(prompt, 400)
    stopping = (partial(rule, asked=asked) for rule in (is_met, may_begin, doubt))
    rules = Rules(prompt.level, most_tokens, math.inf, *stopping)
    return decode(Reader(Script(tokens, healed, *scripts)), tokens, healed, rules).text.rstrip("\n")


@pytest.mark.parametrize(
    ("text", "kept", "rest"),
    [
        ("# sort xs$0", "\nxs.sort()", "\nprint(xs)"),
        ("# sort xs$0", "\nxs.sort()", "\n\nys = xs[0]"),
        ("# sort xs$0", "\nxs.sort()", "\n# Now the next step\nys = 1"),
        ("# sort xs and print them$0", "\nxs.sort()\nprint(xs)", "\n\nprint(1)"),
        ("# add up xs$0", "\nn = 0\n\nfor x in xs:\n    n += x", "\n\nprint(n)"),
        ("# a function to halve$0", "\ndef half(x):\n    y = x\n\n    return y / 2", "\nhalf(4)"),
        ("# try it$0", "\ntry:\n    f()\n\nexcept E:\n    pass", "\n\ng()"),
        ("def f():\n    # a text$0", '\n    g("""\nleft\n""")', "\ndef g(): pass"),
        ("# load, sort and save to b.txt$0", "\nf()\ng()\nh()\n\nsave('b.txt')", "\n\nmore()"),
        ("xs = f()\n# set up, then go on xs$0", "\nf()\ng()\n\ngo(xs)", "\n\nmore()"),
        ("# fix it, in place$0", "\nt = f()\nt = g(t)\n\nwith h() as o:\n    o(t)", "\n\nmore()"),
        ("# read it and drop blanks$0", "\nt = f()\nt = g(t)", "\n\nwith h() as o:\n    o(t)"),
        ("# find *.txt and sort them$0", "\nf('.txt')\ng()", "\n\nmore()"),
        ("xs = f()\n# size of xs$0", "\nf()", "\n\nmore(xs)"),
        ("# the pair$0\nx = ", " [\n    1,\n]", "\ny = 2"),
    ],
)
def test_decoding_stops_once_the_request_is_met(smol_tokens, text, kept, rest):
    assert drafted(smol_tokens, text, kept + rest) == kept


@pytest.mark.parametrize(
    ("comment", "wanted", "allowed"),
    [
        ("sort xs", "\n```python", "\nxs.sort()"),
        ("sort xs", "\n# Solution:\n", "\nxs.sort()"),
        ("sort xs", "\ndef sort(xs): pass", "\nxs.sort()"),
        ("retry it 3 times", "\ndef retry(): pass", "\nretry()"),
        ("n for the sign", "\nif a:\n    print(1)", "\nif a:\n    n = 1"),
        ("show the sign", "\nif a:\n    return 1", "\nif a:\n    print(1)"),
        ("halve(x), rounding down", "\nhalve(3)", "\ndef halve(x):\n    return x // 2"),
    ],
)
def test_the_models_first_choice_may_be_refused(smol_tokens, comment, wanted, allowed):
    assert drafted(smol_tokens, f"# {comment}$0", wanted, allowed) == allowed


@pytest.mark.parametrize(
    ("text", "wanted", "second"),
    [
        ("# count them$0", "\nf(\n    x,\n    return_counts=1)", "\nf(\n    x,\n    y)"),
        ("# write slugify that lowercases$0", "\ndef slugify(s):\n    return s", "\nf()"),
        ("class A:\n    # go over them$0", "\n    def go(self):\n        pass", "\n    f()"),
        ("# fizzbuzz$0", "\nif a:\n    print(1)", ""),
        ("# show the sign$0", "\nif a:\n    print(1)", "\nif a:\n    n = 1"),
        ("def f():\n    # sign$0", "\n    if a:\n        return 1", "\n    if a:\n        g()"),
    ],
)
def test_its_first_choice_stays_where_that_may_be_meant(smol_tokens, text, wanted, second):
    assert drafted(smol_tokens, text, wanted, second) == wanted


def test_a_draft_that_is_cut_off_keeps_only_whole_statements(smol_tokens):
    script = "\nf(1)\nfor x in xs:\n" + "    g(x)\n" * 20
    assert drafted(smol_tokens, "# loop over xs$0", script, most_tokens=30) == "\nf(1)"


def tidy(text, code):
    request = request_at(text)
    return ast.unparse(tidied(ast.parse(code).body, request, asked_by(request)))


@pytest.mark.parametrize(
    ("text", "code", "expected"),
    [
        ("xs = [1]\n# largest$0", "xs = [3, 4]\nprint(max(xs))", "max(xs)"),
        ("xs = [1]\n# show the largest$0", "print(max(xs))", "print(max(xs))"),
        ("# mean$0", "from statistics import mean as m\nm(a)", "statistics.mean(a)"),
        ("# zeros$0", "import numpy\nnumpy.zeros(1)", "np.zeros(1)"),
        ("# now$0", "t = datetime.now()", "t = datetime.datetime.now()"),
        ("# an enum$0", "class A(Enum):\n    B = 1", "class A(enum.Enum):\n    B = 1"),
        ("limit = 1\n# set limit to 5$0", "limit = 5", "limit = 5"),
        ("n = 1\n# set n to 5, then go$0", "n = 5\ngo()", "n = 5\ngo()"),
        ("df = f()\n# mean age$0", "df = pd.read_csv('a.csv')\ndf.age.mean()", "df.age.mean()"),
        ("ns = f()\n# sum of ns$0", "ns = []\nsum(ns)", "sum(ns)"),
        ("n = f()\n# recount n$0", "n = 0\nn += 1", "n = 0\nn += 1"),
        ("u = f()\n# the name$0", "u['name'] = 'Jo'\nu['name']", "u['name']"),
        ("def f(a):\n  # half$0", "b = a / 2\nreturn b", "b = a / 2"),
        ("# prune$0", "for k in d.keys():\n del d[k]", "for k in list(d.keys()):\n    del d[k]"),
        ("# prune$0", "for x in xs:\n xs.remove(x)", "for x in list(xs):\n    xs.remove(x)"),
        ("# prune$0", "for x in xs:\n oxs.remove(x)", "for x in xs:\n    oxs.remove(x)"),
        ("import mine\n# go$0", "import mine\nmine.go()", "mine.go()"),
    ],
)
def test_tidying(text, code, expected):
    assert tidy(text, code) == expected


@pytest.mark.parametrize(
    ("comment", "written", "expected"),
    [
        ("immutable dataclass Pin", "@dataclass\nclass", "@dataclass(frozen=True)\nclass"),
        ("dataclass Pin with a frozen flag", "@dataclass\nclass", "@dataclass\nclass"),
        ("a non-frozen dataclass Pin", "@dataclass\nclass", "@dataclass\nclass"),
        ("Pin, which extends Part", "Pin:", "Pin(Part):"),
        ("Pin, a subclass of something", "Pin:", "Pin:"),
        ("Pin with `str` as a property", "def str", "@property\n    def str"),
        ("Pin that supports str()", "def str", "def __str__"),
        ("Pin with a property called str", "def str", "@property\n    def str"),
        ("dataclass Pin for frozen food", "@dataclass\nclass", "@dataclass\nclass"),
        ("Pin, not a subclass of Part", "Pin:", "Pin:"),
        ("Pin with a method that extends Part", "Pin:", "Pin:"),
        ("Pin, which extends all items", "Pin:", "Pin:"),
        ("Pin with a str() method", "def str", "def str"),
    ],
)
def test_a_class_gets_what_the_comment_declares(comment, written, expected):
    code = "@dataclass\nclass Pin:\n\n    def str(self):\n        return 'pin'"
    assert tidy(f"class Part: pass\n# {comment}$0", code) == code.replace(written, expected)


def test_a_class_that_changes_itself_is_not_frozen():
    code = "@dataclass\nclass Pin:\n\n    def __post_init__(self):\n        self.n = 1"
    assert tidy("# frozen dataclass Pin$0", code) == code


def test_hiding_a_variable_leaves_other_statements():
    request = request_at("if a:\n    x = 1\n    x = 2; ys = f()\n    # sort ys$0")
    before = build_prompt(request, [], 99, len, hidden={"x"}).before
    assert before == "if a:\n    x = 2; ys = f()\n    # sort ys"


def test_only_a_new_function_may_yield_unasked():
    check_risks(ast.parse("def f():\n    yield"), "a context manager", [])
    with pytest.raises(Rejected, match="generator"):
        check_risks(ast.parse("def f():\n    yield\nyield f"), "a context manager", [])


class Distracted(Fake):
    """Uses `footnote` whenever it sees it."""

    read_ahead = 0

    def __init__(self, tokens):
        self._tokens = tokens

    def logits(self, tokens, count):
        text = b"".join(map(self._tokens.bytes_of, tokens)).decode()
        whole = "# greet guests\ngreet(guests" + ", footnote" * ("footnote =" in text) + ")"
        rest = whole.removeprefix(text[text.rindex("#") :])
        logits = torch.zeros(1, 49152)
        logits[0, self._tokens.encode(rest)[0] if rest else self._tokens.ends[0]] = 9
        return logits


@pytest.mark.parametrize(
    ("above", "codes"),
    [
        ("guests = []\nfootnote = ''", ["greet(guests, footnote)", "greet(guests)"]),
        ("guests = []\nother = ''", ["greet(guests)"]),
    ],
)
def test_a_second_draft_is_written_without_a_stray_variable(smol_tokens, above, codes):
    request = request_at(f"{above}\n# greet guests$0")
    written = Writer(Reader(Distracted(smol_tokens)), smol_tokens, request).write(math.inf)
    assert [ast.unparse(candidate.module) for candidate in written] == codes


@pytest.mark.parametrize(
    "code", ["xs = [7, 8]", "import sortify\nsortify.go(xs)", "import os", "def f():\n import zq"]
)
def test_made_up_data_and_packages_are_rejected(code):
    with pytest.raises(Rejected):
        tidy("xs = [1]\n# sort xs$0", code)


@pytest.mark.parametrize(
    ("text", "last_line"),
    [
        ('def f():$0\n    "Do it."', 1),
        ('class C:\n\tasync def f(\n\t\tself,\n\t):\n\t\t"""Do\nit.$0"""\n\t\t...\nx = 1', 5),
        ('def f():\n    "Do it."\n    pass$0\n\ndef g(): pass', 1),
        ('def f():\n    "Do it."\n\n$0', None),
        ('def f():$0\n    "Do it."\n    return 1', None),
        ('def f(): "Do it."$0', None),
        ('def f():$0\n    "Do it."; pass', None),
        ("def f():$0\n    pass", None),
    ],
)
def test_which_functions_are_empty(text, last_line):
    lines, line = text.replace("$0", "").split("\n"), text[: text.index("$0")].count("\n")
    function = empty_function_at(lines, line)
    assert (function and function.last_line) == last_line
