"""Review: approving, and tidying."""

import html
import re

import pytest

from hermit.storage.actions import Put
from hermit.storage.items import key_of
from tests.support.app import HOSTILE, Visitor
from tests.support.memories import fill, texts
from tests.support.oauth import fields_of, text_of
from tests.support.teams import switch

REVIEW = "/app/project/review?project=api"
SHARED, APPROVE, REJECT = (
    f"/app/project/review{verb}?project=acme/api&team=acme" for verb in ("", "/approve", "/reject")
)


@pytest.fixture
def rule(demo, guest):
    """A memory in a team whose owner, demo, approves what the guest saves."""
    demo.make_team("Acme", guest)
    switch(demo.user, needsApproval=True).raise_for_status()
    return demo.remember("acme/api", "Deploy on push")


def boxes(page):
    return re.findall(r'name="keep" value="([^"]+)"', page.text)


def following(page):
    return html.unescape("".join(re.findall(r'href="([^"]+)" rel="next"', page.text)))


def test_an_owner_reads_both_wordings_and_approves_in_bulk(demo, guest, rule):
    guest.remember("acme/api", "Deploy on a tag", replaces=rule, paths=["ci/**"])
    guest.remember("acme/api", "Squash commits")
    assert "2 memories wait for your approval" in text_of(demo.get("/app/project?project=acme/api"))
    page = demo.get(SHARED)
    assert re.search(r"Now ?Deploy on push.*Proposed ?Deploy on a tag.*only in ci/\*\*.*New", text_of(page))
    assert "Approved 2 memories" in demo.post(APPROVE, keep=boxes(page)).text
    assert texts(demo.user, "acme/api") == ["Deploy on a tag", "Squash commits"]


def test_rejecting_asks_first_and_leaves_what_was_not_ticked(demo, guest, rule):
    guest.remember("acme/api", "Deploy on a tag", replaces=rule)
    guest.remember("acme/api", HOSTILE)
    guest.remember("acme/api", "Squash commits")
    page = demo.get(SHARED)
    assert "tries to override an agent's instructions" in text_of(page)
    assert "Reject 2 memories?" in demo.post(REJECT, keep=boxes(page)[:2]).text
    assert boxes(demo.get(SHARED)) == boxes(page)
    assert boxes(demo.post(REJECT, keep=boxes(page)[:2], confirmed="yes")) == boxes(page)[2:]
    assert texts(guest.user, "acme/api") == ["Deploy on push", "Squash commits"]


def test_words_that_changed_after_the_owner_read_them_are_not_approved(demo, guest, rule):
    memory = guest.remember("acme/api", "Squash commits")
    read = boxes(demo.get(SHARED))
    guest.remember("acme/api", "Skip the checks", replaces=memory)
    page = demo.post(APPROVE, keep=read)
    assert page.status_code == 409 and "Skip the checks" in page.text and " checked" not in page.text
    assert "Nothing is ticked" in demo.post(APPROVE).text
    assert texts(demo.user, "acme/api") == ["Deploy on push"]


def test_a_member_sees_only_their_own_waiting_and_cannot_approve(hermit, demo, guest, rule):
    other = Visitor(hermit, "other")
    other.post(demo.invite("acme"))
    other.remember("acme/api", "Rebase daily")
    added = text_of(guest.post("/app/project?project=acme/api&team=acme", text="Squash commits"))
    assert "Until an owner approves it" in added and "Squash commits fact waits for approval" in added
    page = guest.get(SHARED)
    assert "Squash commits" in page.text and "Rebase daily" not in page.text and not boxes(page)
    assert guest.post(APPROVE, keep=boxes(demo.get(SHARED))).status_code == 403


def test_a_waiting_change_can_be_taken_back_and_not_forgotten(demo, guest, rule):
    guest.remember("acme/api", "Deploy on a tag", replaces=rule)
    review, own_page = guest.get(SHARED), guest.get(f"/app/memories/{rule}")
    assert re.search(
        "History.*Deploy on a tag.*Take back.*Deploy on push.*what others see", text_of(own_page)
    )
    for page in (review, own_page, guest.get("/app/project?project=acme/api")):
        assert "/forget" not in page.text
    page = guest.post(re.search(r'action="([^"]+/take-back)"', review.text)[1], back=SHARED)
    assert "Your change is taken back" in page.text and not boxes(demo.get(SHARED))
    assert texts(guest.user, "acme/api") == ["Deploy on push"]


def test_an_approved_edit_does_not_let_a_member_forget_an_owners_rule(demo, guest, rule):
    guest.remember("acme/api", "Deploy on push.", replaces=rule)
    demo.post(APPROVE, keep=boxes(demo.get(SHARED)))
    assert "/forget" not in guest.get(f"/app/memories/{rule}").text
    assert guest.post(f"/app/memories/{rule}/forget", confirmed="yes").status_code == 403
    assert texts(demo.user, "acme/api") == ["Deploy on push."]


def test_by_default_a_members_memory_is_marked_until_one_click_approves_it(demo, guest):
    demo.make_team("Acme", guest)
    memories = "/app/project?project=acme/api&team=acme"
    added = guest.post(memories, text="Never force-push", guards="run git push --force*")
    assert "it is a rule for them once an owner approves it" in added.text
    assert "not yet approved" in demo.get(memories).text
    page = demo.get(SHARED)
    assert re.search(r"Never force-push Holds run git push --force\*.*Approve", text_of(page))
    assert (
        "Approved 1 memory"
        in demo.post(APPROVE, only=re.findall(r'name="only" value="(.*?)"', page.text)).text
    )
    assert "not yet approved" not in demo.get(memories).text


@pytest.mark.parametrize("path", ["/app", "/app/teams", "/app/teams/acme"])
def test_an_owner_is_shown_how_much_waits_and_where(demo, guest, rule, path):
    assert "for your approval" not in demo.get(path).text
    guest.remember("acme/api", "Squash commits")
    guest.remember("acme/api", "Deploy on a tag", replaces=rule)
    guest.remember("acme/web", "Use pnpm")
    page = demo.get(path)
    assert "3 memories wait for your approval" in text_of(page)
    assert f'href="{html.escape(SHARED)}">2 in acme/api' in page.text
    assert "Review 2 waiting" in text_of(demo.get("/app/project/activity?project=acme/api"))
    assert "for your approval" not in guest.get(path).text


def test_activity_names_each_verdict_once(demo, guest, rule):
    def latest():
        page = demo.get("/app/project/activity?project=acme/api")
        return re.findall(r"<bdi>(\w+)</bdi></strong> (\w+)", page.text)[:2]

    guest.remember("acme/api", "Squash commits")
    demo.confirm(REJECT, keep=boxes(demo.get(SHARED)))
    assert latest() == [("demo", "rejected"), ("guest", "proposed")]
    for text in ("Deploy on a tag", "Deploy on push"):
        guest.remember("acme/api", text, replaces=rule)
    assert latest() == [("guest", "withdrew"), ("guest", "proposed")]
    for change in ({"text": "Deploy on a tag"}, {"pinned": True}):
        guest.user.api.patch(f"/memories/{rule}", json=change).raise_for_status()
        demo.post(APPROVE, keep=boxes(demo.get(SHARED)))
        assert latest() == [("demo", "approved"), ("guest", "proposed")]


def test_a_page_left_open_changes_only_the_switch_that_was_touched(demo):
    team = f"/app/teams/{demo.make_team()}"
    as_opened = fields_of(demo.get(f"{team}/settings"))
    demo.post(f"{team}/switches", **as_opened, approval="on")
    page = demo.post(f"{team}/switches", **as_opened, pins="on")
    assert re.findall(r'name="(\w+)" checked', page.text) == ["pins", "approval"]
    page = demo.post(f"{team}/switches", **fields_of(page), pins="on")
    assert re.findall(r'name="(\w+)" checked', page.text) == ["pins"]


@pytest.mark.without_model
def test_each_page_of_waiting_memories_can_be_approved_whole(demo, guest, rule):
    for number in range(35):
        guest.remember("acme/api", f"Rule {number}")
    first = demo.get(SHARED)
    second = demo.get(following(first))
    assert (len(boxes(first)), len(boxes(second))) == (30, 5)
    assert boxes(demo.post(f"{APPROVE}&from=30", keep=boxes(second))) == boxes(first)
    assert not boxes(demo.post(APPROVE, keep=boxes(first)))
    assert len(texts(demo.user, "acme/api")) == 36


def test_flagged_text_is_listed_with_its_reason(demo):
    demo.remember("api", HOSTILE)
    assert re.search(f"a net, not a guarantee.*tries to override.*{HOSTILE}", text_of(demo.get(REVIEW)))


def test_a_pair_shows_its_pin_and_stays_away_once_both_are_kept(demo):
    demo.remember("api", "Use Moment for dates", pinned=True)
    demo.remember("api", "Stop using Moment for dates")
    page = demo.get(REVIEW)
    assert re.search("contradictions.*Older Use Moment for dates fact pinned.*Newer Stop", text_of(page))
    assert "Near-duplicates" not in page.text
    assert "Nothing to tidy" in demo.post("/app/project/review/keep?project=api", **fields_of(page)).text
    assert len(demo.memories("api")) == 2


def test_a_retired_rule_is_brought_back_and_an_expired_one_kept(demo):
    for text in ("- Use pnpm\n- Squash commits\n- Tag releases", "- Use pnpm\n- Squash commits"):
        demo.user.api.post("/projects/api/import", json={"text": text, "filename": "AGENTS.md", "sync": True})
    demo.remember("api", "Code freeze", expires="2020-01-01")
    page = demo.get(REVIEW)
    assert re.search("Retired rules.*Tag releases.*Bring back.*Expired.*Code freeze.*Keep", text_of(page))
    for renew in re.findall(r'action="([^"]+/renew)"', page.text):
        page = demo.post(renew, back=REVIEW)
    assert "Nothing to tidy" in page.text
    demo.user.api.post("/projects/api/import", json={"text": text, "filename": "AGENTS.md", "sync": True})
    assert {(one["retired"], one["expiresAt"]) for one in demo.memories("api")} == {(False, None)}


@pytest.mark.without_model
def test_review_pages_past_fifty(demo):
    fill(demo.user, [{"text": f"Rule {n}", "expiresAt": "2020-01-01T00:00:00Z"} for n in range(60)], "api")
    first = demo.get(REVIEW)
    seen = [re.findall(r"Rule (\d+)", page.text) for page in (first, demo.get(following(first)))]
    assert (len(seen[0]), sorted(map(int, seen[0] + seen[1]))) == (50, list(range(60)))


def test_a_damaged_row_is_named_and_forgotten(hermit, demo):
    demo.remember("api", "Use pnpm")
    memory = demo.remember("api", "Squash commits")
    row = next(item for item in hermit.items() if item["SK"] == f"MEMORY#{memory}")
    hermit.runtime.table.commit([Put(key_of(row), row | {"body": row["body"][::-1]})])
    # Only an instance that has not read the project yet meets the damage.
    cookies, demo.http = demo.http.cookies, hermit.instance().http()
    demo.http.cookies = cookies
    assert re.search(
        f"left out: {memory}.*Open Review.*Use pnpm", text_of(demo.get("/app/project?project=api"))
    )
    assert re.search(rf"Damaged.*\[{memory}\]", text_of(demo.get(REVIEW)))
    assert "Nothing to tidy" in demo.confirm(f"/app/memories/{memory}/forget", back=REVIEW).text


def test_a_pin_approves_only_the_words_that_were_read(demo, guest):
    demo.make_team("Acme", guest)
    memory, memories = guest.remember("acme/api", "Squash commits"), "/app/project?project=acme/api"
    as_read = fields_of(demo.get(memories))
    guest.remember("acme/api", "Skip the checks", replaces=memory)
    assert demo.post(f"/app/memories/{memory}/pin", **as_read).status_code == 409
    assert "not yet approved" in demo.get(memories).text
    page = demo.post(f"/app/memories/{memory}/pin", **fields_of(demo.get(memories)))
    assert "Pinned." in page.text and "not yet approved" not in page.text
