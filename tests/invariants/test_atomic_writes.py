"""A change, its charge and its count land together or not at all, wherever storage fails."""

from itertools import count

import pytest

from tests.support.faults import ALWAYS, Fault
from tests.support.memories import bullets, exported, post, save, search, texts

PASSING = [Fault.THROTTLE, Fault.CONFLICT, Fault.ERROR, Fault.TIMEOUT, Fault.LOST_ANSWER]


def each_step(hermit, fault, times, prepare, act):
    """Runs `act` on a new account with the fault at its first storage request, then its second, and so on."""
    for step in count():
        user = hermit.user(f"user-{step}")
        prepared = prepare(user)
        rule = hermit.faults.fail(fault, after=step, times=times)
        response = act(user, prepared)
        hermit.faults.clear()
        if not rule.fired:
            assert response.is_success and step > 2
            return
        assert response.status_code != 500
        yield user, response


def writes_of(user):
    me = user.api.get("/me").json()
    assert me["credit"]["total"] == (5000 - 5 * me["usage"]["writes"] - me["usage"]["reads"]) / 100
    return me["usage"]["writes"]


def seen_by_all(hermit, user):
    assert texts(user) == texts(user.on(hermit.instance()))
    return texts(user)


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_at_any_step_of_a_save_is_retried_and_charged_once(hermit, fault):
    for user, response in each_step(hermit, fault, 1, lambda _: None, lambda user, _: post(user, "Use pnpm")):
        assert (response.status_code, seen_by_all(hermit, user), writes_of(user)) == (201, ["Use pnpm"], 1)


@pytest.mark.parametrize("fault", [Fault.ERROR, Fault.CONFLICT])
def test_an_outage_at_any_step_of_a_replacement_leaves_the_old_version_and_costs_nothing(hermit, fault):
    def replace(user, old):
        return post(user, "Vitest", replaces=old["id"])

    for user, response in each_step(hermit, fault, ALWAYS, lambda user: save(user, "Jest"), replace):
        assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
        assert (seen_by_all(hermit, user), writes_of(user)) == (["Jest"], 1)


def test_a_save_whose_answer_never_comes_can_be_repeated_without_a_second_charge(hermit, user):
    hermit.faults.fail(Fault.LOST_ANSWER, "TransactWriteItems", times=ALWAYS)
    assert post(user, "Use pnpm").status_code == 503
    hermit.faults.clear()

    assert post(user, "Use pnpm").json()["duplicate"]
    assert (texts(user), writes_of(user)) == (["Use pnpm"], 1)


def test_a_read_whose_charge_goes_unanswered_is_served_and_not_charged_twice(hermit, user):
    save(user, "Use pnpm")
    hermit.faults.fail(Fault.LOST_ANSWER, "UpdateItem", containing="CREDIT")
    assert search(user, "pnpm") == ["Use pnpm"]
    assert user.credit() == 49.94


def import_rules(user, size=300):
    return user.api.post("/projects/shop/import", json={"text": bullets(size)})


def staged_rows(hermit):
    return sum(item["SK"].startswith("MEMORY#") or item["SK"] == "POINTER" for item in hermit.items()) // 2


@pytest.mark.parametrize(("already", "size"), [([], 300), (["Use pnpm"], 100)])
def test_a_crash_at_any_step_of_an_import_leaves_nothing_and_is_swept(hermit, already, size):
    def prepare(user):
        return [save(user, text) for text in already]

    crashed = 0
    for user, response in each_step(
        hermit, Fault.ERROR, ALWAYS, prepare, lambda user, _: import_rules(user, size)
    ):
        crashed += 1
        assert response.status_code == 503
        assert (seen_by_all(hermit, user), writes_of(user)) == (already, len(already))
        assert len(user.api.get("/projects").json()["projects"]) == len(already)

    kept = size + len(already) * (crashed + 1)
    assert staged_rows(hermit) > kept
    hermit.clock.advance(minutes=16)
    hermit.deliver()
    assert staged_rows(hermit) == kept
    assert not [item for item in hermit.items() if item.get("open") or item.get("aborted")]


@pytest.mark.parametrize("fault", [Fault.CONFLICT, Fault.LOST_ANSWER])
def test_a_passing_fault_at_any_step_of_an_import_changes_nothing(hermit, fault):
    for user, response in each_step(hermit, fault, 1, lambda _: None, lambda user, _: import_rules(user, 50)):
        assert (response.json()["saved"], len(seen_by_all(hermit, user)), writes_of(user)) == (50, 50, 50)


@pytest.mark.parametrize("is_new", [True, False])
def test_no_reader_sees_part_of_an_import_and_a_duplicate_made_meanwhile_is_skipped(hermit, user, is_new):
    other = user.on(hermit.instance())
    before = [] if is_new else [save(user, "Use pnpm")["text"]]

    def look_and_write():
        staged = next(item for item in hermit.items() if item["SK"].startswith("MEMORY#") and "batch" in item)
        assert texts(other) == before
        assert other.api.delete(f"/memories/{staged['SK'].removeprefix('MEMORY#')}").status_code == 404
        assert post(other, "Rule number 7 holds").status_code == 201

    rule = hermit.faults.before("TransactWriteItems", look_and_write, containing="CREDIT")
    report = import_rules(user, 60).json()

    assert (rule.fired, report["saved"], report["counts"]["duplicates"]) == (1, 59, 1)
    assert len(texts(other)) == len(set(texts(user))) == writes_of(user) == 60 + len(before)
    hermit.deliver()
    assert staged_rows(hermit) == 60 + len(before)


def test_an_import_that_was_swept_before_it_could_publish_starts_again(hermit, user):
    save(user, "Use pnpm")

    def sweep():
        hermit.clock.advance(minutes=16)
        hermit.instance().run_schedule("maintenance")

    hermit.faults.before("TransactWriteItems", sweep, containing="CREDIT")
    assert import_rules(user, 60).json()["saved"] == 60
    assert len(seen_by_all(hermit, user)) == writes_of(user) == staged_rows(hermit) == 61


@pytest.mark.parametrize("size", [40, 60])
def test_a_key_revoked_during_an_import_publishes_nothing(hermit, user, size):
    credential = next(item for item in hermit.items() if item["SK"].startswith("CREDENTIAL#"))
    admin = hermit.user("demo", "admin").on(hermit.instance())
    hermit.faults.before(
        "TransactWriteItems", lambda: admin.api.delete(f"/keys/{credential['id']}"), containing="CREDIT"
    )

    assert import_rules(user, size).status_code == 401
    assert (exported(admin), writes_of(admin)) == ([], 0)
