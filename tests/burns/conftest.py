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
def ada(hermit, chain):
    return Burner(hermit, chain, "ada")


@pytest.fixture
def bob(hermit, chain):
    return Burner(hermit, chain, "bob")
