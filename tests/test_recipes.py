"""Every recipe has enough phrasings, and runs."""

import pytest

from contextor.recipes.corpus import CORPUS, read_topic
from recipe_runner import failures

MIN_PHRASINGS = 6


@pytest.mark.parametrize("topic", sorted(CORPUS.glob("*.txt")), ids=lambda path: path.stem)
def test_topic(topic):
    problems = [
        f"{recipe.origin}: only {len(recipe.phrasings)} phrasings"
        for recipe in read_topic(topic)
        if len(recipe.phrasings) < MIN_PHRASINGS
    ]
    problems += failures(topic)
    if problems:
        pytest.fail("\n".join([f"{len(problems)} problems:", *problems]), pytrace=False)


def test_runner_rejects_only_wrong_code(tmp_path):
    wrong = [
        "V0.lowercase() @@ V0:str @@ lowercase V0",
        "return sum(V0) @@ V0:strings @@ total V0",
        "yield missing(V0) @@ V0:int @@ yield V0",
        "warnings.warn(V0, DeprecationWarning) @@ V0:str @@ warn of V0",
        f"open(V0, 'w') @@ V0:file @@ empty V0 @@ V0 = {(tmp_path / 'outside').as_posix()!r}",
    ]
    right = [
        "os.remove(V0) @@ V0:file @@ delete V0 @@ V0 = 'notes.txt'",
        "open(V0).read() @@ V0:file @@ read V0 @@ V0 = 'notes.txt'",
        "return await V0() @@ V0:function @@ await V0",
        "if V0: continue @@ V0:bool @@ skip if V0",
        "while True: time.sleep(N0) @@ N0=5 @@ idle in steps of N0 seconds",
        "[x['K0'].upper() * x['qty'] for x in V0] @@ V0:records(qty) @@ repeat each K0",
        "requests.get(V0).json() @@ V0:url @@ fetch V0",
        "subprocess.check_output(['echo', V0], text=True) @@ V0:str @@ echo V0",
    ]
    topic = tmp_path / "topic.txt"
    topic.write_text("\n".join(wrong + right))
    rejected = [failure.split(": ")[0] for failure in failures(topic)]
    assert rejected == [f"topic.txt:{line + 1}" for line in range(len(wrong))]
