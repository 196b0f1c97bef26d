import pytest

from tests.support.github import GitHub


@pytest.fixture
def github(hermit):
    with GitHub() as stand_in:
        hermit.configure(**stand_in.settings)
        yield stand_in
