"""A read in a team is paid for and counted by two updates, which have to agree."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.faults import ALWAYS, Fault
from tests.support.memories import save
from tests.support.teams import create_team, join, roster, set_cap


@pytest.fixture
def payer(hermit):
    payer = hermit.user("payer", "admin")
    create_team(payer)
    save(payer, "Use pnpm", "acme/api")
    return payer


@pytest.fixture
def member(hermit, payer):
    return join(payer, hermit.user("member", "admin"))


def read(user):
    return user.api.get("/projects/acme/api/memories")


def reads_at_once(user):
    with ThreadPoolExecutor(8) as pool:
        return sorted(pool.map(lambda _: read(user).status_code, range(16)))


def test_reads_at_once_stop_exactly_at_a_cap(payer, member):
    set_cap(payer, member, 0.05)
    assert reads_at_once(member) == [200] * 5 + [402] * 11
    assert (payer.credit(), roster(payer)["member"]["usage"]["reads"]) == (49.9, 5)
    assert "such as payer, who pays" in read(member).json()["error"]["message"]


@pytest.mark.settings(allowance=10)
def test_reads_at_once_stop_exactly_at_no_credit(payer, member):
    assert reads_at_once(member) == [200] * 5 + [402] * 11
    assert (payer.credit(), roster(payer)["member"]["usage"]["reads"]) == (0, 5)
    message = read(member).json()["error"]["message"]
    assert "who pays for it, payer," in message and "/app/credit" not in message


def test_a_read_that_cannot_be_paid_for_is_not_counted(hermit, payer, member):
    hermit.faults.fail(Fault.THROTTLE, "UpdateItem", containing="CREDIT", times=ALWAYS)
    assert read(member).status_code == 503
    assert (payer.credit(), roster(payer)["member"]["usage"]["reads"]) == (49.95, 0)


def test_a_read_outlasts_a_crowds_conflicts_and_sends_no_transaction(hermit, payer, member):
    hermit.faults.fail(Fault.CONFLICT, "UpdateItem", containing="CREDIT", times=20)
    with hermit.faults.recording() as requests:
        assert read(member).status_code == 200
    assert "TransactWriteItems" not in [request.operation for request in requests]
    assert payer.credit() == 49.94


@pytest.mark.settings(metering=False, allowance=0)
def test_without_metering_a_cap_refuses_nothing(hermit, payer, member):
    hermit.configure(metering=True)
    set_cap(payer, member, 0).raise_for_status()
    hermit.configure(metering=False)
    assert read(member).status_code == read(member).status_code == 200
    hermit.configure(metering=True)
    assert roster(payer)["member"]["usage"] == {"reads": 2, "writes": 0, "spent": 0, "monthlyCap": 0}
