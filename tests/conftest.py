"""Fixtures for every test. tests/support/__init__.py is the guide."""

import os
from pathlib import Path

import pytest

os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "ORT_DISABLE_TELEMETRY": "1", "SAM_CLI_TELEMETRY": "0"}


def pytest_configure(config):
    config.addinivalue_line("markers", "settings(**fields): Settings for the `hermit` fixture")
    config.addinivalue_line("markers", "model: the `hermit` fixture searches with the real model")


@pytest.fixture
def hermit(request):
    from tests.support.hermit import Hermit

    settings = {}
    for marker in reversed(list(request.node.iter_markers("settings"))):
        settings |= marker.kwargs
    wants_model = "model" in request.fixturenames or request.node.get_closest_marker("model")
    instance = Hermit(request.getfixturevalue("model") if wants_model else None, **settings)
    yield instance
    instance.stack.close()
    assert not instance.stack.refusable


@pytest.fixture(scope="session")
def model():
    from hermit.search.embedding import Embedder
    from hermit.search.model import ModelUnavailable, default_folder, fetch_model

    try:
        fetch_model(default_folder())
    except ModelUnavailable as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    return Embedder(default_folder())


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
