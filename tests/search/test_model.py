import hashlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hermit.search import model
from hermit.search.embedding import Embedder
from hermit.search.model import ModelFile, ModelUnavailable, default_folder, fetch_model, is_fetched

CONTENT = b"weights" * 100_000


@pytest.fixture
def hub_file(tmp_path, monkeypatch):
    """The one file of a small model, served on loopback."""
    served = tmp_path / "hub" / "weights.bin"
    served.parent.mkdir()
    served.write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=served.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        pinned = ModelFile(served.name, len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setattr(model, "SOURCE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(model, "FILES", (pinned,))
        yield served
        server.shutdown()


def test_a_fetch_shows_progress_and_happens_once(hub_file, tmp_path):
    folder, seen = tmp_path / "cache" / "model", []
    assert not is_fetched(folder)
    fetch_model(folder, lambda *step: seen.append(step))
    assert is_fetched(folder)
    assert (folder / "weights.bin").stat().st_mode & 0o004
    assert seen[-1] == ("weights.bin", len(CONTENT), len(CONTENT))
    hub_file.unlink()
    fetch_model(folder)


@pytest.mark.parametrize(
    "served", [CONTENT.upper(), CONTENT[:-1], CONTENT * 2], ids=["other", "short", "long"]
)
def test_a_download_that_fails_its_checksum_is_not_kept(hub_file, tmp_path, served):
    hub_file.write_bytes(served)
    with pytest.raises(ModelUnavailable, match="checksum"):
        fetch_model(tmp_path / "model")
    assert list((tmp_path / "model").iterdir()) == []


def test_a_failed_download_names_its_cause(hub_file, tmp_path):
    hub_file.unlink()
    with pytest.raises(ModelUnavailable, match="404"):
        fetch_model(tmp_path / "model")


def test_a_folder_that_cannot_be_made_is_named(hub_file):
    with pytest.raises(ModelUnavailable, match="Could not store"):
        fetch_model(hub_file / "model")


def test_fetches_at_once_repair_a_damaged_file(hub_file, tmp_path):
    stored = tmp_path / "model" / "weights.bin"
    stored.parent.mkdir()
    stored.write_bytes(CONTENT.upper())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fetch_model, [stored.parent] * 4))
    assert list(stored.parent.iterdir()) == [stored]
    assert stored.read_bytes() == CONTENT


def test_the_folder_can_be_chosen(monkeypatch, tmp_path):
    monkeypatch.setenv("HERMIT_MODEL_DIR", str(tmp_path))
    assert default_folder() == tmp_path


def test_making_an_embedder_imports_nothing_heavy():
    script = (
        "import sys; from hermit.search.embedding import Embedder; Embedder('.');"
        "print(sorted({'numpy', 'onnxruntime', 'tokenizers', 'pooch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_missing_or_broken_model_is_tried_again(search_model_folder, tmp_path):
    embedder = Embedder(tmp_path)
    with pytest.raises(ModelUnavailable, match="is not in"):
        embedder.embed(["Use pnpm"])
    for file in model.FILES:
        (tmp_path / file.name).write_bytes(bytes(file.size))
    with pytest.raises(ModelUnavailable, match="failed"):
        embedder.embed(["Use pnpm"])
    for file in model.FILES:
        (tmp_path / file.name).write_bytes((search_model_folder / file.name).read_bytes())
    assert len(embedder.embed(["Use pnpm"])) == 1


def test_a_vector_depends_on_neither_its_batch_nor_its_thread(search_model_folder, vector_of):
    texts = ["Use pnpm", "", "word " * 1000, "缓存 [SEP] \ud800"]
    with ThreadPoolExecutor(3) as pool:
        batches = list(pool.map(Embedder(search_model_folder).embed, [texts] * 3))
    assert batches == [[vector_of(text) for text in texts]] * 3
