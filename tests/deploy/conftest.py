"""The rehearsal of a deployment. `make test-deploy` installs its tools. All of it stays on loopback."""

import platform
import sys

import pytest

from tests.deploy.tools import REHEARSAL_PYTHON, SAM, Sam


@pytest.fixture(scope="session")
def sam(tmp_path_factory):
    if not (SAM.exists() and REHEARSAL_PYTHON.exists()):
        pytest.skip("Run `make test-deploy`, which installs SAM and the emulator.")
    return Sam(tmp_path_factory.mktemp("sam"))


@pytest.fixture(scope="session")
def built_for_lambda(sam):
    return sam.build("lambda")


@pytest.fixture(scope="session")
def built_for_host(sam):
    """The emulator runs functions on this machine's processor."""
    machine = platform.machine().replace("arm64", "aarch64")
    system = "apple-darwin" if sys.platform == "darwin" else "manylinux_2_34"
    return sam.build("host", LAMBDA_PLATFORM=f"{machine}-{system}")
