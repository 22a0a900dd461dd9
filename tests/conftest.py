import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from lsp_client import Client


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No index is left in the developer's own cache folder, and their language model is off."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)  # So that the test model is downloaded once.
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(scope="module")
def running():
    with Client() as client:
        yield client


@pytest.fixture
def editor(running):
    running.shown.clear()
    return running
