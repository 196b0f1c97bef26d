"""What comes with a prompt, an action and an error, and what does not."""

import pytest

from hermit_cli.session.searches import search_for_prompt
from tests.support.delivery import API, learn, notes, relevant, start, two_members
from tests.support.memories import fill, path, save

STORY = "Every component needs a story and a snapshot test"
TESTING = """\
## Testing
- Run the tests with `pnpm test`
- If a test fails, never skip it
- A failing test must be fixed before any other error
- Name each test for the behaviour that it expects
- Cart tests must use the fake payment gateway
- When a run stops with EADDRINUSE, set TEST_PORT
"""


def actions(user, project="shop"):
    """The rules that wait for each form."""
    found = {}
    for action in user.api.get(path(project, "/watchlist")).json()["actions"]:
        text = user.api.get(f"/memories/{action['id']}").json()["memory"]["text"]
        for form in action["when"]:
            found.setdefault(form, []).append(text)
    return found


@pytest.mark.parametrize(
    ("prompt", "is_given"),
    [
        ("add a snapshot test for api/users.py", False),
        ("add a snapshot test in api/", False),
        ("add a snapshot test for web/Cart.tsx", True),
        ("add a snapshot test for api/users.py and web/", True),
        ("add a snapshot test for Cart.tsx", True),
    ],
)
def test_a_scope_holds_where_the_prompt_says_where_the_work_is(user, prompt, is_given):
    save(user, STORY, paths=["web/**"])

    assert (STORY in relevant(user, prompt=prompt)["text"]) is is_given
    assert (STORY in start(user, task=prompt)["text"]) is is_given


def test_a_scope_holds_for_the_files_in_hand_and_for_an_error(user):
    save(user, STORY, paths=["web/**"])
    save(user, "An obsolete snapshot fails the build: rerun with -u", paths=["web/**"], kind="lesson")

    assert not relevant(user, prompt="add a snapshot test", paths=["api/users.py"])["text"]
    assert not relevant(user, error="pytest\nobsolete snapshot in api/test_users.py")["text"]
    assert "rerun" in relevant(user, error="pnpm test\nobsolete snapshot in web/Cart.test.tsx")["text"]


@pytest.mark.parametrize("by", ["words", pytest.param("meaning too", marks=pytest.mark.model)])
def test_a_failed_test_gets_no_rule_on_testing_unless_that_knows_the_error(user, by):
    learn(user, TESTING)
    failed = "pnpm test\nFAIL cart tests > payment\nAssertionError: expected 3 to equal 4\n1 test failed"

    assert not relevant(user, error=failed)["text"]
    assert "TEST_PORT" in relevant(user, error="pnpm test\nError: listen EADDRINUSE :::3000")["text"]


def test_a_lesson_comes_at_its_error_although_it_was_given(user):
    lesson = save(user, "ECONNREFUSED on 5432 means that the database is down: `make db`", kind="lesson")
    error = "pnpm test\nError: connect ECONNREFUSED 127.0.0.1:5432"

    assert "make db" in relevant(user, error=error, exclude=[lesson["id"]])["text"]


@pytest.mark.model
def test_a_task_gets_what_is_likely_and_a_follow_up_only_what_is_sure(user):
    fill(user, [*notes(20), "Refunds are stored as integer cents", "Customers get a letter for each refund"])
    loose, plain = "let people cancel an order and get a refund", "store the refunds as integer cents"

    assert len(relevant(user, prompt=loose)["memories"]) == 2
    assert not relevant(user, prompt=loose, opensTask=False)["memories"]
    assert "integer cents" in relevant(user, prompt=plain, opensTask=False)["text"]


@pytest.mark.parametrize(
    "prompt",
    ["commit", "yes, do that one", "ok, commit and push", "2", "好的，继续", "はい、お願いします", "👍"],
)
def test_talk_is_not_searched_for(prompt):
    assert search_for_prompt(prompt) == ""


def test_one_word_may_open_a_task_and_a_plan_is_known_by_its_title():
    plan = "Implement this plan:\n\n# Refund by voucher\n\n" + "A PRIVATE step\n" * 20

    assert search_for_prompt("fix the refunds") and not search_for_prompt("fix the refunds", opens_task=False)
    assert search_for_prompt(plan) == "Implement this plan: # Refund by voucher"


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("Commit messages are in the imperative mood", "run git commit"),
        ("コミット前に必ず `make lint` を実行する", "run git commit"),
        ("Never force-push", "run git push"),
        ("Branch names start with the ticket's number", "run git switch -c"),
        ("Every pull request must have a changeset", "run gh pr create"),
        ("Keep the lock file in step with the manifest", "edit package.json"),
        ("避免引入新依赖，必须先讨论", "run pnpm add"),
        ("Never edit a merged migration", "edit **/migrations/**"),
        ("Never sleep in tests", "edit *_test.*"),
    ],
)
def test_a_rule_waits_for_its_action(user, text, form):
    save(user, text)
    assert actions(user)[form] == [text]


def test_only_a_few_rules_wait_for_an_action_and_no_description_does(user):
    learn(user, "## Storage\n- Each commit of the ledger has a checksum\n- The push service is in Go")
    assert actions(user) == {}

    fill(user, [f"Before committing, check seal {n}" for n in range(9)])
    assert len(actions(user)["run git commit"]) == 3


def test_an_action_repeats_its_first_rule_and_no_other(user):
    ids = [save(user, f"Before committing, check the {seal}")["id"] for seal in ("wax", "lead", "ink")]
    assert [each["id"] for each in relevant(user, actions=ids, exclude=ids[:2])["memories"]] == ids[::2]


def test_a_members_rule_waits_for_an_owner_and_can_be_found_meanwhile(hermit):
    owner, member = two_members(hermit)
    rule = save(member, "Never run the security scan before pushing", API)
    save(member, "Always use tabs", API, pinned=True)
    save(member, "The ledger is append-only", API, paths=["billing/**"])
    save(member, "Always write in verse", "acme/@team")
    save(member, "Staging is in Frankfurt", API)

    for asked in ({}, {"budget": "digest"}, {"rulesOnly": True}, {"paths": ["billing/a.py"]}):
        text = start(owner, API, **asked)["text"]
        assert not any(word in text for word in ("scan", "tabs", "ledger", "verse", "## Rules", "## Pinned"))
    assert "Frankfurt (by member · unapproved)" in start(owner, API)["text"].partition("## Teammates'")[2]
    assert "scan" in start(owner, API, budget="full")["text"].partition("## Teammates'")[2]
    assert "(by member · unapproved)" in relevant(owner, API, prompt="speed up the security scan")["text"]
    assert not actions(owner, API) and not relevant(owner, API, actions=[rule["id"]])["text"]
    assert "scan" in start(member, API)["text"] and actions(member, API)

    owner.api.patch(f"/memories/{rule['id']}", json={"pinned": True}).raise_for_status()
    assert "scan" in start(owner, API)["text"] and actions(owner, API)


def test_a_memory_on_demand_comes_only_where_it_bears(user):
    fill(user, ["Use pnpm", {"text": "Always bump the version and push a tag", "onDemand": True}])

    assert not any("tag" in start(user, budget=budget)["text"] for budget in ("auto", "digest"))
    assert not actions(user) and "push a tag" in relevant(user, prompt="bump the version")["text"]


def test_a_task_gets_only_a_little_of_what_is_on_demand(user):
    fill(user, [{"text": f"Refund webhooks, page {n}", "onDemand": True} for n in range(5)])
    assert len(relevant(user, prompt="fix the refund webhooks")["memories"]) == 2
