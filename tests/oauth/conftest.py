import httpx
import pytest

from hermit.oauth import fetching
from tests.support.oauth import App, signed_in


class Web:
    """The resolver and the transport that metadata documents come through. Nothing is connected to."""

    def __init__(self):
        self.addresses = ["93.184.215.14"]
        self.lookups = []
        self.requests = []
        self.responses = {}

    def publish(self, url, **document):
        self.responses[url] = httpx.Response(200, json={"client_id": url} | document)

    def resolve(self, host):
        self.lookups.append(host)
        return self.addresses

    def answer(self, request):
        self.requests.append(request)
        url = f"https://{request.headers['host']}{request.url.raw_path.decode()}"
        response = self.responses.get(url, httpx.Response(404))
        if isinstance(response, Exception):
            raise response
        return response


@pytest.fixture(autouse=True)
def web(monkeypatch):
    stub = Web()
    monkeypatch.setattr(fetching, "resolve", stub.resolve)
    monkeypatch.setattr(fetching, "open_transport", lambda: httpx.MockTransport(stub.answer))
    return stub


@pytest.fixture
def browser(hermit):
    return signed_in(hermit)


@pytest.fixture
def app(hermit):
    return App.register(hermit)
