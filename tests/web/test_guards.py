"""Writing, showing and trying guards."""

import html
import re

import pytest

from hermit.guards.forms import parse_guards
from tests.support.oauth import fields_of, text_of

API = "/app/project?project=api"
GUARDS = "run git push --force*\nedit src/generated/**\nwrite console.log("


def tried(demo, **fields):
    headers = {"Accept": "application/json", "X-CSRF-Token": demo.csrf}
    return demo.http.post("/app/guards/try", data={"guards": GUARDS} | fields, headers=headers).json()


def test_guards_are_added_shown_kept_changed_and_cleared(demo):
    def edit(**changes):
        before = fields_of(demo.get(address))
        form = {name.removesuffix("_before"): value for name, value in before.items()} | before
        del form["pinned"]
        demo.post(address, **form | changes).raise_for_status()
        return demo.memories("api")[0]["guards"]

    page = demo.post(API, text="Never force-push", guards="run git push --force*\r\nwrite <b>")
    assert "Holds run git push --force* write <b>" in text_of(page) and "write <b>" not in page.text
    address = f"/app/memories/{demo.memories('api')[0]['id']}"
    assert edit(text="Never force a push") == ["run git push --force*", "write <b>"]
    assert edit(guards="run git push -f") == ["run git push -f"]
    assert edit(guards="") == []


def test_a_guard_that_does_not_parse_is_refused_for_free_and_kept_in_the_form(demo):
    page = demo.post(API, text="Never force-push", guards="block force pushes")
    assert page.status_code == 400 and "Guard 1 does not parse" in page.text
    assert "<details open>" in page.text and ">block force pushes</textarea>" in page.text
    assert demo.user.credit() == 50


@pytest.mark.parametrize(
    ("fields", "held_by"),
    [
        ({"command": "make && sudo git push --force-with-lease"}, ["run git push --force*"]),
        ({"command": "echo 'git push --force'"}, []),
        ({"command": "cat src/generated/a.ts"}, []),
        ({"file": "./src/generated/a.ts"}, ["edit src/generated/**"]),
        ({"file": "web/a.ts", "added": "console.log(1)", "paths": "web/**"}, ["write console.log("]),
        ({"file": "api/a.ts", "added": "console.log(1)", "paths": "web/**"}, []),
    ],
)
def test_a_command_or_an_edit_is_tried_for_free(demo, fields, held_by):
    assert tried(demo, **fields) == {"heldBy": held_by}
    assert demo.user.credit() == 50


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "Type a command"),
        ({"command": "ls", "guards": ""}, "Write a guard"),
        ({"command": "ls", "guards": "stop it"}, "does not parse"),
        ({"command": "a" * 2001}, "up to 2,000 characters"),
    ],
)
def test_what_cannot_be_tried_says_why(demo, fields, cause):
    assert cause in tried(demo, **fields)["error"]["message"]


def test_the_docs_page_gives_guards_that_parse(hermit):
    part = hermit.http().get("/docs").text.partition('id="guards"')[2].partition("</table>")[0]
    examples = tuple(map(html.unescape, re.findall(r"<td><code>(.*?)</code>", part)))
    assert len(examples) == 5 and parse_guards(examples) == examples
