"""The built package works on its own: away from the checkout, with no model cache or network."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
RUN = """
import sys

def refuse_the_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"used the network: {arguments}")

sys.addaudithook(refuse_the_network)
from contextor_lsp.cli import main

main(["suggest", "get the length of list `parcels`"])
import contextor

print(contextor.__file__, *(name for name in sys.modules if name.startswith("contextor.")))
"""


def test_the_wheel_suggests_on_its_own(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    site, cache = tmp_path / "site", tmp_path / "cache"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert {path.name for path in site.iterdir() if not path.suffix} == {
        "contextor",
        "contextor_lsp",
    }
    environment = os.environ | {"PYTHONPATH": str(site), "HF_HOME": str(cache)}
    result = subprocess.run(
        [sys.executable, "-c", RUN], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.stderr == ""
    code, loaded = result.stdout.splitlines()
    assert "len(parcels)" in code
    assert loaded.startswith(str(site))
    assert "contextor.training" not in loaded
    assert "contextor.evaluation" not in loaded
