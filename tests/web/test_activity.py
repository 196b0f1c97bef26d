"""The Activity page."""

import html
import re

import pytest

from tests.support.memories import bullets
from tests.support.oauth import text_of
from tests.support.teams import switch

ACTIVITY = "/app/project/activity?project=acme/api"


def test_it_says_who_did_what_and_keeps_no_text_of_what_is_forgotten(demo, guest):
    demo.make_team("Acme", guest)
    demo.confirm("/app/teams/acme/role", member=guest.user.id, role="owner")
    kept, gone = (demo.remember("acme/api", text) for text in ("Use pnpm", "Review everything"))
    guest.post(f"/app/memories/{kept}/pin", pinned="yes")
    guest.confirm(f"/app/memories/{gone}/forget")
    page = text_of(demo.get(ACTIVITY))
    assert re.search(rf"guest forgot 1 memory just now \[{gone}\].*guest pinned.*Use pnpm.*demo added", page)
    assert "Review everything" not in page


def test_it_shows_nothing_that_waits_for_approval_but_to_its_author(demo, guest):
    demo.make_team("Acme", guest)
    switch(demo.user, needsApproval=True).raise_for_status()
    guest.remember("acme/api", "Squash commits", replaces=demo.remember("acme/api", "Use pnpm"))
    guest.remember("acme/api", "Rebase daily")
    others, own = (text_of(visitor.get(ACTIVITY)) for visitor in (demo, guest))
    assert others.count("guest proposed") == 2 and not re.search("Squash|Rebase", others)
    assert "Squash commits" in own and "Rebase daily" in own


def test_an_outsider_finds_none(demo, guest):
    demo.make_team()
    demo.remember("acme/api", "Use pnpm")
    assert guest.get(ACTIVITY).status_code == guest.get(f"{ACTIVITY}&team=acme").status_code == 404


@pytest.mark.without_model
def test_it_pages_and_names_a_few_of_a_large_write(demo):
    demo.user.api.post("/projects/acme/api/import", json={"text": bullets(10)}).raise_for_status()
    for number in range(52):
        demo.remember("acme/api", f"Note {number}")
    first = demo.get(ACTIVITY).text
    second = demo.get(html.unescape(re.search(r'href="([^"]+)" rel="next"', first)[1]))
    assert re.findall(r"Note (\d+)", first + second.text) == [str(number) for number in range(51, -1, -1)]
    assert (
        re.search("demo added 10 memories.*and 7 more", text_of(second)) and 'rel="next"' not in second.text
    )
