import pytest

from tests.support.burners import Burner
from tests.support.solana import Solana
from tests.support.solana_json import TOKEN


@pytest.fixture
def chain(hermit, request):
    """Parametrize it indirectly with (program, decimals)."""
    with Solana(*getattr(request, "param", (TOKEN, 6))) as chain:
        hermit.configure(**chain.settings)
        yield chain


@pytest.fixture
def burner(hermit, chain):
    return Burner(hermit, chain, "burner")


@pytest.fixture
def other(hermit, chain):
    return Burner(hermit, chain, "other")
