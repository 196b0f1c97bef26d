import pytest

from tests.support.teams import create_team, join


@pytest.fixture
def ada(hermit):
    """Owns, and pays for, the team acme."""
    owner = hermit.user("ada", "admin")
    create_team(owner)
    return owner


@pytest.fixture
def bob(hermit, ada):
    """A member of acme."""
    return join(ada, hermit.user("bob", "admin"))


@pytest.fixture
def eve(hermit):
    """In no team."""
    return hermit.user("eve", "admin")
