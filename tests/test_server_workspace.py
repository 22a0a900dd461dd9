"""Workspace search through a real server process."""

from lsp_client import AUTOMATIC, FULL, Client
from test_workspace import ASKING, CALL, SHIPPING
from test_workspace_files import write

WATCHING = FULL | {
    "window": {"workDoneProgress": True},
    "workspace": FULL["workspace"] | {"didChangeWatchedFiles": {"dynamicRegistration": True}},
}


def titles(editor, trigger=1):
    return " ".join(action["title"] for action in editor.actions(1, trigger))


def test_the_first_request_finds_the_function_and_later_ones_follow_changes(tmp_path):
    first = write(tmp_path / "a b é", {"shipping.py": SHIPPING})
    second = write(tmp_path / "other", {"post/rates.py": SHIPPING})
    with Client(folder=first) as editor:
        editor.open(ASKING, first / "main.py")
        best = editor.actions(1)[0]
        assert best["title"].endswith(f" = {CALL}  (shipping.py)")
        (first / "shipping.py").unlink()
        assert CALL not in titles(editor, AUTOMATIC) + titles(editor)

        folders = [{"uri": folder.as_uri(), "name": folder.name} for folder in (first, second)]
        editor.notify(
            "workspace/didChangeWorkspaceFolders", event={"added": folders, "removed": []}
        )
        assert f"{CALL}  (post/rates.py)" in titles(editor)
        change = {"added": [], "removed": folders[1:]}
        editor.notify("workspace/didChangeWorkspaceFolders", event=change)
        assert CALL not in titles(editor)

        editor.open("", first / "unsaved.py")
        editor.type(0, SHIPPING)
        editor.open(ASKING, first / "main.py")
        editor.apply(editor.actions(1)[0]["edit"])
        assert editor.text.startswith("from unsaved import delivery_cost\n")
        assert editor.shown == []


def test_indexing_reports_progress_and_yields_to_requests(tmp_path):
    body = "(a, b):\n    return [a.left + b.right for item in a if item.weight > b.limit]\n"
    write(
        tmp_path,
        {f"m{n}.py": "".join(f"def f_{n}_{k}{body}" for k in range(99)) for n in range(300)},
    )
    with Client(capabilities=WATCHING, folder=tmp_path) as editor:
        while (message := editor.receive()).get("method") != "$/progress":
            pass
        assert message["params"]["value"]["kind"] == "begin"
        write(tmp_path, {"shipping.py": SHIPPING})
        change = {"uri": (tmp_path / "shipping.py").as_uri(), "type": 1}
        editor.notify("workspace/didChangeWatchedFiles", changes=[change])
        editor.open("parcel = {}\n# delivery cost of the parcel\n", tmp_path / "main.py")
        assert CALL in titles(editor)
        methods = [message.get("method") for message in editor.received]
        assert "client/registerCapability" in methods
        reports = [m["params"] for m in editor.received if m.get("method") == "$/progress"]
        own = (each["value"] for each in reports if each["token"] == message["params"]["token"])
        assert "end" not in {report["kind"] for report in own}


def test_without_that_source_nothing_is_indexed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = write(tmp_path / "project", {"shipping.py": SHIPPING})
    with Client({"sources": ["seq2tree"], "rerank": False}, folder=folder) as editor:
        editor.open(ASKING, folder / "main.py")
        assert CALL not in titles(editor) != ""
    assert not (tmp_path / "cache" / "contextor").exists()
