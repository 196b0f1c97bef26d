import pytest

from tests.support.teams import create_team, join


@pytest.fixture
def owner(hermit):
    """Owns, and pays for, the team acme."""
    user = hermit.user("owner", "admin")
    create_team(user)
    return user


@pytest.fixture
def member(hermit, owner):
    """A member of acme."""
    return join(owner, hermit.user("member", "admin"))


@pytest.fixture
def outsider(hermit):
    """In no team."""
    return hermit.user("outsider", "admin")
