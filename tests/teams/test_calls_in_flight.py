"""Losing one's place stops a call that is already under way."""

import pytest

from tests.support.memories import bullets, error_of, save, texts


@pytest.fixture
def remove_before_the_commit(hermit, owner, member):
    save(owner, "Shared", "acme/api")
    elsewhere = owner.on(hermit.instance())
    return lambda: hermit.faults.before(
        "TransactWriteItems",
        lambda: elsewhere.api.delete(f"/teams/acme/members/{member.id}"),
        containing="MEMBER#",
    )


@pytest.mark.parametrize("size", [3, 60])
def test_an_import_does_not_become_a_personal_copy(owner, member, remove_before_the_commit, size):
    remove_before_the_commit()
    assert member.api.post("/projects/acme%2Fapi/import", json={"text": bullets(size)}).status_code == 409
    assert (texts(owner, "acme/api"), texts(member, "acme/api"), member.credit()) == (["Shared"], [], 50)


def test_a_forget_erases_nothing(owner, member, remove_before_the_commit):
    memory = save(member, "Suggested", "acme/api")
    remove_before_the_commit()
    assert error_of(member.api.delete(f"/memories/{memory['id']}")) == (404, "not_found")
    assert texts(owner, "acme/api") == ["Shared", "Suggested"]


def test_a_second_owner_deletes_no_project(owner, member, remove_before_the_commit):
    owner.api.put(f"/teams/acme/members/{member.id}/role", json={"role": "owner"}).raise_for_status()
    remove_before_the_commit()
    assert error_of(member.api.delete("/projects/acme%2Fapi")) == (404, "not_found")
    assert texts(owner, "acme/api") == ["Shared"]


def test_a_deleted_owners_invite_admits_nobody_even_before_the_purge(owner, member, outsider):
    owner.api.put(f"/teams/acme/members/{member.id}/role", json={"role": "owner"}).raise_for_status()
    token = member.api.post("/teams/acme/invites", json={}).json()["invite"]["token"]
    assert member.api.delete("/me").status_code == 204
    assert error_of(outsider.api.post("/invites/accept", json={"token": token})) == (404, "not_found")
