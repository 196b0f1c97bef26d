"""The Context page."""

import html
import logging
import re

import pytest

from tests.support.memories import bullets
from tests.support.oauth import text_of

CONTEXT = "/app/project/context?project=api"


@pytest.fixture(autouse=True)
def memories(demo):
    demo.remember("api", "Use <pnpm>", pinned=True)
    demo.remember("api", "Never call the network", paths=["tests/**"])
    demo.remember("api", "To release:\n  make tag\n# then wait\n  make publish", kind="procedure")
    demo.remember("api", "ECONNREFUSED on 5432 means the database is down: run make db", kind="lesson")
    demo.remember("api", "Refunds go through the ledger, never straight to Stripe", kind="decision")
    demo.remember("@me", "Answer briefly", kind="preference")


def lines_in(page, part):
    """Each with its reason, if it has one."""
    shown = page.text.partition(f'id="{part}"')[2].partition("<details")[0]
    rows = re.findall(r"<pre>(.*?)</pre>\s*(?:<a [^>]+>(.*?)</a>)?", shown, re.DOTALL)
    return [(html.unescape(line), html.unescape(why)) for line, why in rows]


def assert_is(rows, answer):
    assert "\n".join(line for line, _ in rows) == answer["text"]
    assert [row for row in rows if row[1]] == [(each["line"], each["why"]) for each in answer["memories"]]
    assert answer["memories"]


@pytest.mark.parametrize("rules", [0, 150])
def test_the_context_is_what_an_agent_gets_with_the_reason_for_each_line(demo, rules):
    demo.user.api.post("/projects/api/import", json={"text": "## Style\n" + bullets(rules, "Always")})
    answer, page = demo.user.api.post("/projects/api/context", json={}).json(), demo.get(CONTEXT)
    assert_is(lines_in(page, "start"), answer)
    assert f"{answer['tokens']:,} tokens" in page.text and answer["text"] in html.unescape(page.text)
    assert ("over the limit" in page.text) == bool(rules)


def test_a_task_and_a_limit_shape_the_context(demo):
    answer = demo.user.api.post("/projects/api/context", json={"task": "add a test", "maxTokens": 90}).json()
    assert_is(lines_in(demo.post(CONTEXT, task="add a test", tokens="90"), "start"), answer)


@pytest.mark.parametrize(
    ("field", "words", "expected"),
    [
        ("prompt", "Add an endpoint for refunds", "Refunds go through"),
        ("paths", "tests/test_cart.py", "Never call the network"),
        ("error", "make test\nError: connect ECONNREFUSED 127.0.0.1:5432", "run make db"),
    ],
)
def test_trying_shows_what_a_hook_gets_and_leaves_no_trace(hermit, demo, caplog, field, words, expected):
    body = {field: [words] if field == "paths" else words}
    answer, credit = demo.user.api.post("/projects/api/relevant", json=body).json(), demo.user.credit()
    with caplog.at_level(logging.INFO), hermit.faults.recording() as requests:
        page = demo.post(CONTEXT, **{field: words})
    assert_is(lines_in(page, "handed"), answer)
    assert expected in answer["text"] and demo.user.credit() == credit
    assert f">{words}</textarea>" in page.text and page.url.query == b"project=api"
    traces = [vars(record) for record in caplog.records] + [request.parameters for request in requests]
    assert words[-12:] not in repr(traces)


def test_chatter_is_handed_nothing(demo):
    assert "The agent is handed nothing" in text_of(demo.post(CONTEXT, prompt="thanks, go ahead"))


@pytest.mark.parametrize(
    ("form", "reason"),
    [
        ({"prompt": " "}, "Type a prompt, an error or a path"),
        ({"prompt": "word " * 500}, "at most 2,000 characters"),
        ({"task": "Fix it", "tokens": "5"}, "at least 20"),
    ],
)
def test_a_refused_try_says_why_and_keeps_its_words(demo, form, reason):
    page = demo.post(CONTEXT, **form)
    assert (
        page.status_code == 400 and reason in page.text and all(each in page.text for each in form.values())
    )


def test_a_pinned_memory_with_paths_is_said_to_wait_for_one(demo):
    memory = demo.remember("api", "Seed from factories", paths=["tests/**"])
    pinned = text_of(demo.post(f"/app/memories/{memory}/pin", pinned="yes"))
    assert "It waits for a matching path" in pinned and "lead every context" not in pinned
    waiting = text_of(demo.get(CONTEXT)).partition("Pinned, and waiting for a matching path")[2]
    assert "Seed from factories" in waiting and "waits for a path in tests/**" in waiting
    assert "Never call the network" not in waiting and "<pnpm>" not in waiting


@pytest.mark.parametrize("profile", ["acme/@team", "@me"])
def test_a_profiles_pins_use_the_spare_room_and_what_is_left_out_is_said(demo, profile):
    demo.remember(f"{demo.make_team()}/api", "Deploy on push")
    for number in range(15):
        demo.remember(
            profile, f"Rule {number} " + "holds in every project here " * 3 + "and always will", pinned=True
        )
    page = demo.get("/app/project/context?project=acme/api")
    assert sum("holds in every" in line for line, _ in lines_in(page, "start")) == 15
    tight = demo.post("/app/project/context?project=acme/api", tokens="200")
    assert "Everything in force fits" not in tight.text and "of them pinned" in tight.text
    assert "share a fifth" in demo.get(f"/app/project/context?project={profile}").text
