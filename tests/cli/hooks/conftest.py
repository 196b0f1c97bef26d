import json

import pytest

from hermit_cli.session import server
from tests.support import work
from tests.support.agents import remember
from tests.support.hooks import Agent


@pytest.fixture
def sent(monkeypatch):
    """The body of each request. The watchlist's has none."""
    bodies, exchange = [], server._exchange

    def recording(login, method, address, content):
        bodies.append(json.loads(content or "{}"))
        return exchange(login, method, address, content)

    monkeypatch.setattr(server, "_exchange", recording)
    return bodies


@pytest.fixture
def host(cli, demo, repo, monkeypatch):
    """Starts a session in a project with one standing rule, and one for billing/**."""
    monkeypatch.delenv("AI_AGENT", raising=False)
    work.lay_out(repo)
    remember(demo, "acme/api", "Never push to main")
    remember(demo, "acme/api", work.SCOPED_RULE, paths=["billing/**"])

    def started(client="claude", folder=repo, session="one"):
        agent = Agent(client, folder, session)
        agent.opening = agent()
        return agent

    return started
