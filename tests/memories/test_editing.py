from hermit.memories.rows import HISTORY_LENGTH
from tests.support.memories import error_of, save, search, texts


def history(user, memory):
    versions = user.api.get(f"/memories/{memory['id']}/history").json()["versions"]
    return [(version["version"], version["text"]) for version in versions]


def test_the_second_of_two_edits_from_one_version_is_told_and_the_old_text_can_return(user):
    memory = save(user, "A day's notes")
    address = f"/memories/{memory['id']}"

    assert (
        user.api.patch(address, json={"text": "Overwritten", "version": 1}).json()["memory"]["version"] == 2
    )
    assert error_of(user.api.patch(address, json={"text": "Mine", "version": 1})) == (409, "version_conflict")

    assert user.api.post(f"{address}/restore", json={"version": 1}).status_code == 200
    assert history(user, memory) == [(3, "A day's notes"), (2, "Overwritten"), (1, "A day's notes")]
    assert error_of(user.api.post(f"{address}/restore", json={"version": 9})) == (404, "not_found")


def test_history_is_bounded_and_forgetting_erases_all_of_it(hermit, user):
    memory = save(user, "Wording 1")
    for number in range(2, 31):
        user.api.patch(f"/memories/{memory['id']}", json={"text": f"Wording {number}"})
    assert [version for version, _ in history(user, memory)] == list(range(30, 29 - HISTORY_LENGTH, -1))

    credit = user.credit()
    assert not user.tool("hermit_forget", id=f"[{memory['id'].upper()}]").is_error

    assert [item for item in hermit.items() if memory["id"] in item["PK"] + item["SK"]] == []
    assert error_of(user.api.get(f"/memories/{memory['id']}/history")) == (404, "not_found")
    assert user.credit() == credit


def test_recall_shows_age_writer_and_version(hermit, user):
    memory = save(user, "Tests run on Jest", model="first-model")
    user.tool(
        "hermit_update", id=memory["id"], text="Tests run on Vitest", model="second-model", kind="decision"
    )
    hermit.clock.advance(days=3, minutes=1)
    user.tool("hermit_update", id=memory["id"], pinned="true")

    assert user.tool("hermit_recall", query="vitest", project="shop").text.splitlines()[0] == (
        f"[{memory['id']}] Tests run on Vitest (decision · pinned · 3d ago · demo via second-model · v3)"
    )
    assert search(user, "jest") == []


def test_a_change_that_changes_nothing_is_free(user):
    memory = save(user, "Use pnpm")
    assert user.api.patch(f"/memories/{memory['id']}", json={"text": "Use pnpm"}).json()["memory"] == memory
    assert user.credit() == 49.95


def test_an_edit_cannot_make_a_duplicate(user):
    first, second = save(user, "Use pnpm"), save(user, "Use yarn")
    response = user.api.patch(f"/memories/{second['id']}", json={"text": "Use pnpm"})

    assert error_of(response) == (409, "duplicate")
    assert first["id"] in response.text
    assert texts(user) == ["Use pnpm", "Use yarn"]


def test_an_expiry_can_be_set_in_any_zone_and_taken_off(user):
    address = f"/memories/{save(user, 'Freeze')['id']}"

    def expiry(written):
        return user.api.patch(address, json={"expires": written}).json()["memory"]["expiresAt"]

    assert expiry("2030-01-31T17:00:00+02:00") == "2030-01-31T15:00:00Z"
    assert expiry("2030-02-01") == "2030-02-01T23:59:59Z"
    assert expiry("never") is None
