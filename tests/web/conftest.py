import pytest

from tests.support.app import Visitor


@pytest.fixture
def demo(hermit):
    return Visitor(hermit)


@pytest.fixture
def guest(hermit):
    return Visitor(hermit, "guest")
