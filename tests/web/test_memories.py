"""Projects and their memories."""

import html
import re
from random import Random

import pytest

from tests.support import secrets
from tests.support.app import furnish, restore_many
from tests.support.oauth import fields_of, text_of

API = "/app/project?project=api"


def edit(demo, memory, **changes):
    return save(demo, demo.get(f"/app/memories/{memory}"), **changes)


def save(demo, page, **changes):
    """Submits the edit form of this page as it stands, but for `changes`."""
    form = {name: value for name, value in fields_of(page).items() if name not in ("back", "restore")}
    form["text"] = html.unescape(re.search(r"required>(.*?)</textarea>", page.text, re.DOTALL)[1])
    form["kind"] = re.search(r'value="(\w+)" selected', page.text)[1]
    form["expires"] = re.search(r'name="expires" value="(.*?)"', page.text)[1]
    form |= {"pinned": "on"} if 'name="pinned" checked' in page.text else {}
    form |= {name: form[f"{name}_before"] for name in ("paths", "guards")}
    return demo.post(page.url.raw_path.decode(), **form | changes)


def test_browsing_and_pinning_are_free_while_adding_and_editing_cost_a_write(hermit):
    demo, pages = furnish(hermit)
    start, memory = demo.user.credit(), pages["memory"].rpartition("/")[2]
    for path in pages.values():
        demo.get(path)
    assert "Unpinned" in text_of(demo.post(f"/app/memories/{memory}/pin", pinned="no"))
    assert demo.user.credit() == start
    demo.post(API, text="Use pnpm", kind="decision")
    assert demo.user.credit() == pytest.approx(start - 0.05)
    edit(demo, memory, text="Use bun")
    assert demo.user.credit() == pytest.approx(start - 0.10)


def test_a_new_project_is_created_by_its_first_memory(demo):
    assert "Not created yet" in text_of(demo.post("/app/new", name="git@github.com:acme/Web.git"))
    assert "acme/Web" not in text_of(demo.get("/app"))
    demo.post("/app/project?project=acme/Web", text="one\r\ntwo", kind="lesson", pinned="on")
    [saved] = demo.memories("acme/web")
    assert (saved["text"], saved["kind"], saved["pinned"]) == ("one\ntwo", "lesson", True)


@pytest.mark.parametrize("name", ["settings", "export/import", "@me", "c++ 日本語"])
def test_any_project_name_has_its_own_pages(demo, name):
    demo.remember(name, "Use pnpm")
    link = re.search(r'class="whole" href="([^"]+)"', demo.get("/app").text)[1]
    assert f"{name} 1 memory" in text_of(demo.get(html.unescape(link)))


def test_a_refused_form_says_why_and_keeps_what_was_typed(demo):
    page = demo.post(API, text="word " * 500, kind="lesson", pinned="on")
    assert page.status_code == 400 and "at most 2,000 characters" in page.text
    assert "word " * 500 in page.text and 'value="lesson" selected' in page.text
    assert 'name="pinned" checked' in page.text
    page = demo.post("/app/new", name="a/b/c")
    assert "at most two parts" in page.text and 'value="a/b/c"' in page.text
    assert demo.user.credit() == 50


@pytest.mark.settings(allowance=0)
def test_out_of_credit_points_to_the_credit_page(demo):
    page = demo.post(API, text="Use pnpm")
    assert page.status_code == 402 and "Open Credit" in page.text and ">Use pnpm</textarea>" in page.text


@pytest.mark.settings(allowance=0)
def test_a_member_is_told_who_pays_and_not_sent_to_their_own_credit(demo, guest):
    demo.make_team("Acme", guest)
    page = guest.post("/app/project?project=acme/api&team=acme", text="Use pnpm")
    refusal = re.search(r'role="alert">(.*?)</div>', page.text, re.DOTALL)[1]
    assert page.status_code == 402 and "demo" in refusal and "/app/credit" not in refusal


def test_adding_reports_redactions_and_duplicates(demo):
    secret = secrets.make("github", Random())
    page = demo.post(API, text=f"The token is {secret}")
    assert "was replaced by [redacted]" in page.text and secret not in page.text
    demo.post(API, text="Use pnpm", pinned="on")
    assert "nothing was added or charged" in demo.post(API, text="Use pnpm").text


def test_search_and_the_kind_filter_narrow_the_list(demo):
    demo.remember("api", "Deploy from main", kind="decision", model="codex")
    demo.remember("api", "Invoices round down")
    found, filtered = text_of(demo.get(f"{API}&q=invoices")), text_of(demo.get(f"{API}&kind=decision"))
    assert "Invoices round" in found and "Deploy from" not in found
    assert "Deploy from main decision learned by codex demo, just now" in filtered
    assert "Invoices round" not in filtered
    assert "Nothing found" in demo.get(f"{API}&q=zebra").text
    assert "Invoices round" in demo.get("/app?q=invoices").text


def test_repeating_a_memory_with_the_forms_defaults_changes_nothing(demo):
    demo.remember("api", "Use pnpm", kind="decision", pinned=True, paths=["web/**"])
    before, credit = demo.memories("api"), demo.user.credit()
    assert "nothing was added or charged" in demo.post(API, text="Use pnpm", kind="fact").text
    assert (demo.user.credit(), demo.memories("api")) == (credit, before)


def test_an_id_is_found_and_pinned_or_expired_memories_are_filtered(demo):
    plain = demo.remember("api", "Deploy from main")
    pinned = demo.remember("api", "Deploy with care", pinned=True)
    expired = demo.remember("api", "Deploy on Fridays", expires="2020-01-01")

    def listed(address):
        return re.findall(r'id="memory-(\w+)"', demo.get(address).text)

    assert listed(f"{API}&q={plain}") == listed(f"/app?q=[{plain}]") == [plain]
    assert listed(f"{API}&only=pinned") == listed(f"{API}&only=pinned&q=deploy") == [pinned]
    assert listed(f"{API}&only=expired") == listed(f"{API}&only=expired&q=deploy") == [expired]
    assert listed(f"{API}&q={expired}") == [expired]


@pytest.mark.model
def test_weak_matches_are_marked(demo):
    demo.remember("api", "The staging database runs PostgreSQL 17")
    for address in (f"{API}&q=", "/app?q="):
        assert "weak match" not in demo.get(address + "staging database").text
        loose = demo.get(address + "upgrade the mysql server").text
        assert "weak match" in loose and "Nothing here matches well" in loose


def test_a_scope_is_shown_edited_and_cleared(demo):
    memory = demo.remember("api", "Never call the network", paths=["tests/**"])
    assert "only in tests/**" in text_of(demo.get(API))
    edit(demo, memory, text="Never use the network")
    assert demo.memories("api")[0]["paths"] == ["tests/**"]
    edit(demo, memory, paths="src/*.{ts,tsx}, e2e/")
    assert demo.memories("api")[0]["paths"] == ["src/*.{ts,tsx}", "e2e/"]
    edit(demo, memory, paths="")
    assert demo.memories("api")[0]["paths"] == []


def test_a_handoff_is_marked_and_offers_no_pin_or_scope(demo):
    page = demo.get(f"/app/memories/{demo.remember('api', 'Half way through the cart', handoff=True)}")
    assert "This is demo's handoff" in text_of(page) and 'name="paths"' not in page.text
    listed = demo.get(API).text
    assert ">handoff</span>" in listed and "/pin" not in listed
    save(demo, page, text="Nearly through the cart")
    assert [(one["text"], one["handoff"]) for one in demo.memories("api")] == [
        ("Nearly through the cart", True)
    ]


def test_history_says_who_changed_a_pin_a_scope_or_an_end_date(demo, guest):
    demo.make_team("Acme", guest)
    demo.confirm("/app/teams/acme/role", member=guest.user.id, role="owner")
    memory = demo.remember("acme/api", "Review everything")
    for change in ({"pinned": "on"}, {"paths": "src/**"}, {"expires": "2020-01-01"}):
        edit(guest, memory, **change)
    page = text_of(demo.get(f"/app/memories/{memory}"))
    assert re.search("guest marked it as expired.*guest changed the scope of it.*guest pinned it", page)
    assert "pinned by guest" in page


def test_an_expired_memory_stays_expired_when_it_is_corrected_or_restored(demo):
    memory = demo.remember("api", "Code freze", expires="2020-01-01T08:30:00Z")
    edit(demo, memory, text="Code freeze")
    corrected = demo.memories("api")
    demo.post(f"/app/memories/{memory}/restore", restore="1")
    assert [(one["text"], one["expiresAt"]) for one in corrected + demo.memories("api")] == [
        ("Code freeze", "2020-01-01T08:30:00Z"),
        ("Code freze", "2020-01-01T08:30:00Z"),
    ]


def test_refusals_name_no_field_of_the_api(demo):
    memory = demo.remember("api", "Use pnpm")
    assert "The text is empty." in text_of(demo.post(API, text=" "))
    assert "Say when it expires as a date" in text_of(edit(demo, memory, expires="soon"))
    assert "paths of 200 characters each" in text_of(edit(demo, memory, paths="x" * 300))
    assert "<code>acme/api</code>" in demo.post("/app/new", name="a/b/c").text
    script = demo.http.get("/app/project/export?project=api&format=x", headers={"Accept": "application/json"})
    assert script.json()["error"]["message"] == "The format must be json or md."


def test_a_projects_notices_are_shown_once(demo, guest):
    guest.remember("acme-inc/shop", "Mine")
    demo.make_team("Acme", guest)
    demo.remember("acme-inc/shop", "Ours")
    demo.confirm("/app/project/move?project=acme-inc/shop", team="acme")
    copy = text_of(guest.get("/app/project?project=acme-inc/shop"))
    assert copy.count("private copy") == 1 and "The user" not in copy
    guest.confirm("/app/teams/acme/leave")
    assert "no longer in team acme" in text_of(guest.get("/app/project?project=acme/shop"))


def test_pages_show_every_memory_once(hermit, demo):
    restore_many(demo, "api", [f"Rule number {number}" for number in range(120)])
    seen, address = [], API
    while address:
        page = demo.get(address).text
        seen.append(re.findall(r"Rule number (\d+)", page))
        address = html.unescape("".join(re.findall(r'href="([^"]+)" rel="next"', page)))
    assert [len(numbers) for numbers in seen] == [50, 50, 20]
    assert len({number for numbers in seen for number in numbers}) == 120


def test_the_list_of_projects_pages(demo):
    for number in range(51):
        demo.remember(f"p{number:02}", "Use pnpm")
    first = demo.get("/app").text
    assert "p49" in first and "p50" not in first and 'href="/app?from=50"' in first
    assert "p50" in demo.get("/app?from=50").text


def test_an_earlier_version_is_restored(demo):
    memory = demo.remember("api", "Use npm")
    assert "Use npm" in edit(demo, memory, text="Use pnpm").text
    demo.post(f"/app/memories/{memory}/restore", restore="1")
    assert [(one["text"], one["version"]) for one in demo.memories("api")] == [("Use npm", 3)]


def test_an_edit_never_overwrites_an_agents_change_unseen(demo):
    memory = demo.remember("api", "Use npm")
    demo.user.api.patch(f"/memories/{memory}", json={"text": "Use yarn"})
    page = edit(demo, memory, text="Use pnpm", version="1")
    assert page.status_code == 409 and ">Use pnpm</textarea>" in page.text and "Use yarn" in page.text
    assert demo.memories("api")[0]["text"] == "Use yarn"


def test_saving_again_after_a_conflict_undoes_nothing_that_was_not_touched(demo):
    memory = demo.remember("api", "Use npm", expires="2020-01-01")
    stale = demo.get(f"/app/memories/{memory}")
    demo.user.api.patch(f"/memories/{memory}", json={"kind": "decision", "pinned": True, "expires": "never"})
    conflict = save(demo, stale, text="Use pnpm")
    assert (conflict.status_code, save(demo, conflict).status_code) == (409, 200)
    [saved] = demo.memories("api")
    assert [saved[name] for name in ("text", "kind", "pinned", "expiresAt")] == [
        "Use pnpm",
        "decision",
        True,
        None,
    ]


def test_an_edit_keeps_an_untouched_expiry_and_can_clear_it(demo):
    memory = demo.remember("api", "Freeze", expires="2090-01-01T08:30:00Z")
    edit(demo, memory, text="Code freeze")
    assert demo.memories("api")[0]["expiresAt"] == "2090-01-01T08:30:00Z"
    edit(demo, memory, text="Code freeze", expires="")
    assert demo.memories("api")[0]["expiresAt"] is None


def test_forgetting_asks_first_and_returns_only_to_this_site(demo):
    forget = f"/app/memories/{demo.remember('api', 'Use npm')}/forget"
    assert "Use npm" in demo.post(forget).text and demo.memories("api")
    assert demo.confirm(forget, back="//elsewhere.example").url.path == "/app"
    assert demo.memories("api") == []


def test_a_project_is_renamed_moved_and_deleted(demo):
    demo.remember("api", "Use pnpm")
    team = demo.make_team()
    assert "Project renamed" in demo.post("/app/project/rename?project=api", name="core").text
    assert "history is erased" in demo.post("/app/project/move?project=core", team=team).text
    assert "acme/core 1 memory · shared" in text_of(demo.confirm("/app/project/move?project=core", team=team))
    delete = "/app/project/delete?project=acme/core&team=acme"
    assert "does not match" in demo.confirm(delete, phrase="core").text and demo.memories("acme/core")
    assert "Project deleted" in demo.confirm(delete, phrase="acme/core").text
    assert demo.memories("acme/core") is None


def test_another_accounts_memory_is_not_found(demo, guest):
    here = f"/app/memories/{demo.remember('api', 'Private words')}"
    answers = [guest.get(here), guest.get("/app/project/export?project=api")]
    answers += [
        guest.post(f"{here}/{verb}", confirmed="yes", restore="1") for verb in ("pin", "forget", "restore")
    ]
    assert {answer.status_code for answer in answers} == {404}
    assert not any("Private words" in answer.text for answer in answers)


def test_a_personal_and_a_team_project_of_one_name_stay_apart(demo):
    demo.remember("acme/api", "Private")
    demo.make_team()
    demo.post("/app/project?project=acme/api&team=acme", text="Shared")
    stale = demo.post("/app/project?project=acme/api", text="Also private")
    assert stale.status_code == 409
    assert [one["text"] for one in demo.memories("@me/acme/api")] == ["Private"]
    assert [one["text"] for one in demo.memories("acme/api")] == ["Shared"]
    assert re.search("Personal.*@me/acme/api.*Acme team acme/api", text_of(demo.get("/app")))


def test_a_memory_is_added_with_its_paths_for_one_write(demo):
    demo.post(API, text="Never call the network", paths="tests/**")
    demo.post(API, text="Never call the network", paths="")
    assert demo.user.credit() == 49.95
    assert [memory["paths"] for memory in demo.memories("api")] == [["tests/**"]]
    assert 'name="paths" value="db/**"' in demo.post(API, text=" ", paths="db/**").text


def test_a_second_click_on_restore_does_not_undo_the_first(demo):
    def click_the_first_restore(page):
        action, form = re.search(r'action="([^"]+/restore)"(.*?)</form>', page.text, re.DOTALL).groups()
        return demo.post(action, **dict(re.findall(r'name="(\w+)" value="([^"]*)"', form)))

    memory = demo.remember("api", "Use pnpm")
    question = click_the_first_restore(click_the_first_restore(edit(demo, memory, text="Use bun")))
    assert (demo.user.credit(), demo.memories("api")[0]["text"]) == (49.85, "Use pnpm")
    demo.post(f"/app/memories/{memory}/restore", **fields_of(question))
    assert demo.memories("api")[0]["text"] == "Use bun"


def test_bringing_memories_to_a_misspelt_project_asks_first(demo):
    memory, share = demo.remember("notes", "Use pnpm"), "/app/project/share?project=notes&to="
    demo.remember(f"{demo.make_team()}/api", "Deploy on push")
    for page in (demo.get(share + "acme/apii"), demo.post(share + "acme/apii", keep=memory)):
        assert "Did you mean acme/api?" in text_of(page) and 'to=acme/api"' in page.text
    assert demo.memories("acme/apii") is None
    assert "Brought 1 memory across" in demo.post(share + "acme/api", keep=memory).text
    assert "Brought 1 memory across" in demo.confirm(share + "acme/web", keep=memory).text


def test_code_is_shown_as_code_and_stays_text(demo):
    demo.remember("api", "Wrap it in `<b>`, not ``a`b``")
    assert "Wrap it in <code>&lt;b&gt;</code>, not ``a`b``" in demo.get(API).text


def test_any_state_finds_what_has_expired_or_was_retired(demo):
    demo.remember("api", "Code freeze", expires="2020-01-01")
    for text in ("- Use pnpm\n- Squash commits\n- Tag releases", "- Use pnpm\n- Squash commits"):
        demo.user.api.post("/projects/api/import", json={"text": text, "filename": "AGENTS.md", "sync": True})
    assert "Code freeze fact expired" in text_of(demo.get(f"{API}&q=freeze"))
    assert re.search(r"Tag releases \w+ retired", text_of(demo.get(f"{API}&q=releases")))


def test_a_handoff_shows_its_branch(demo):
    demo.remember("api", "Checkout is half moved", handoff=True, branch="new-cart")
    assert "on branch new-cart" in text_of(demo.get(API))


def test_a_search_in_any_state_finds_what_has_expired(demo):
    demo.remember("api", "Code freeze", expires="2020-01-01")
    assert "Code freeze" in text_of(demo.get(f"{API}&q=freeze"))


def test_globs_with_a_space_between_them_are_two(demo):
    edit(demo, demo.remember("api", "Never call the network"), paths="tests/** *.sql")
    assert demo.memories("api")[0]["paths"] == ["tests/**", "*.sql"]
    for path in ("tests/a.py", "db/a.sql"):
        assert "is handed 1 memory" in demo.post("/app/project/context?project=api", paths=path).text
