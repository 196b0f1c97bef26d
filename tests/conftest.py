"""Fixtures for every test. tests/support/__init__.py is the guide."""

import os
from functools import cache
from pathlib import Path

import pytest

os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "ORT_DISABLE_TELEMETRY": "1", "SAM_CLI_TELEMETRY": "0"}


def pytest_configure(config):
    config.addinivalue_line("markers", "settings(**fields): Settings for the `hermit` fixture")
    config.addinivalue_line("markers", "model: the test needs the search model, and skips without it")
    config.addinivalue_line("markers", "without_model: the `hermit` fixture goes by keywords alone")


@pytest.fixture
def hermit(request):
    from tests.support.hermit import Hermit

    settings = {}
    for marker in reversed(list(request.node.iter_markers("settings"))):
        settings |= marker.kwargs
    if request.node.get_closest_marker("without_model"):
        embedder = None
    elif request.node.get_closest_marker("model"):
        embedder = request.getfixturevalue("model")
    else:
        embedder = request.getfixturevalue("model_if_any")
    instance = Hermit(embedder, **settings)
    yield instance
    instance.stack.close()
    assert not instance.stack.refusable


@pytest.fixture(scope="session")
def model_if_any():
    """None if it cannot be downloaded, which in CI is a failure."""
    from hermit.search.embedding import Embedder
    from hermit.search.model import ModelUnavailable, default_folder, fetch_model

    try:
        fetch_model(default_folder())
    except ModelUnavailable:
        if os.environ.get("CI"):
            raise
        return None

    class Remembering(Embedder):
        """Tests repeat their texts, and a text's vector never changes."""

        def embed(self, texts):
            return list(map(vector_of, texts))

    vector_of = cache(lambda text: Embedder.embed(embedder, [text])[0])
    return (embedder := Remembering(default_folder()))


@pytest.fixture(scope="session")
def model(model_if_any):
    return model_if_any or pytest.skip("The search model could not be downloaded.")


@pytest.fixture
def served(tmp_path):
    from tests.support.served import Served

    server = Served(tmp_path)
    yield server
    server.close()


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "README.md").is_file():
        pytest.skip("The reference data is not at ../shared, beside the checkout.")
    return folder


@pytest.fixture
def user(hermit):
    return hermit.user("demo")
