"""Import, export and restore."""

import codecs
import html
import json
import re
from random import Random

import pytest
from python_multipart import multipart

from tests.support import secrets
from tests.support.app import restore_many
from tests.support.oauth import fields_of, text_of

IMPORT, SAVE = "/app/project/import?project=api", "/app/project/import/save?project=api"
RULES = "## Style\n- Use 2 spaces\n- Name it café\n- Keep functions short\n"


def test_only_the_ticked_lines_are_saved_with_their_chosen_kinds(demo):
    preview = demo.post(IMPORT, files={"file": ("règles.md", RULES.encode("utf-16"))})
    assert "3 memories for 0.15 credits You have 49.99" in text_of(preview)
    page = demo.post(SAVE, **fields_of(preview) | {"keep": ["1", "2"], "kind-1": "lesson"})
    assert "Imported 2 memories" in page.text and "learned by import · règles.md" in text_of(page)
    assert demo.user.credit() == 49.89
    saved = {one["text"]: one["kind"] for one in demo.memories("api")}
    assert saved.keys() == {"Style: Name it café", "Style: Keep functions short"}
    assert saved["Style: Name it café"] == "lesson"


def test_the_preview_marks_duplicates_redactions_and_what_is_left_out(demo):
    demo.remember("api", "Style: Use 2 spaces")
    secret = secrets.make("github", Random())
    preview = demo.post(IMPORT, text=f"{RULES}- The token is {secret}\n\n```python\nx = 1\n```")
    assert "Use 2 spaces duplicate, skipped" in text_of(preview)
    assert "[redacted] secret redacted" in text_of(preview) and secret not in preview.text
    assert "1 part of the file left out" in preview.text


@pytest.mark.settings(allowance=10)
def test_an_import_that_cannot_be_paid_saves_nothing_and_keeps_the_choices(demo):
    preview = demo.post(IMPORT, text=RULES)
    page = demo.post(SAVE, **fields_of(preview) | {"keep": ["0", "2"], "kind-2": "lesson"})
    assert page.status_code == 402 and 'value="lesson" selected' in page.text
    assert [f'value="{number}" checked' in page.text for number in range(3)] == [True, False, True]
    assert demo.user.credit() == 0.09 and demo.memories("api") is None


def test_saving_with_nothing_ticked_is_refused_for_free(demo):
    page = demo.post(SAVE, **fields_of(demo.post(IMPORT, text=RULES)))
    assert "Nothing is ticked" in page.text and demo.user.credit() == 49.99


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "such as a PDF"),
        (b"", "file is empty"),
        (b"- rule\n" * 30_000, "up to 200 KB"),
    ],
    ids=["binary", "empty", "large"],
)
def test_an_unusable_file_is_refused_for_free(demo, content, reason):
    page = demo.post(IMPORT, files={"file": ("rules.md", content)})
    assert page.status_code in (400, 413) and reason in page.text
    assert demo.user.credit() == 50


def test_a_project_downloads_whole_in_either_format(demo):
    demo.remember("acme/日本", "Use pnpm")
    as_json = demo.get("/app/project/export?project=acme/日本&format=json")
    assert (
        as_json.headers["content-disposition"] == "attachment; filename*=UTF-8''acme-%E6%97%A5%E6%9C%AC.json"
    )
    assert as_json.json()["memories"][0]["text"] == "Use pnpm"
    assert "- Use pnpm" in demo.get("/app/project/export?project=acme/日本&format=md").text


def test_everything_that_is_exported_can_be_restored(demo, guest):
    demo.remember("api", "Use pnpm", pinned=True)
    demo.remember("@me", "Be brief", kind="preference")
    demo.remember(f"{demo.make_team()}/web", "Deploy on push")
    exported = demo.get("/app/account/export").json()["projects"]
    assert [entry["project"] for entry in exported] == ["@me", "acme/web", "api"]
    for entry in exported:
        fields = {"project": entry["project"], "team": entry["team"] or "", "upcoming": "0"}
        answer = guest.post("/app/restore", files={"page": ("page.json", json.dumps(entry))}, **fields).json()
        assert (answer["saved"], answer["shared"]) == (1, False)
        [theirs], [original] = guest.memories(entry["project"]), entry["memories"]
        assert all(theirs[field] == original[field] for field in ("text", "kind", "pinned", "createdAt"))


def test_an_export_too_large_for_one_reply_is_refused_not_cut_short(demo, monkeypatch):
    restore_many(demo, "api", [f"Rule number {number}" for number in range(20)])
    for module in ("exporting", "whole_account"):
        monkeypatch.setattr(f"hermit.exports.{module}.MAX_REPLY_BYTES", 2000)
    for address in ("/app/project/export?project=api", "/app/account/export"):
        page = demo.get(address)
        assert page.status_code == 413 and "Turn JavaScript on" in page.text


def test_restoring_what_is_not_an_export_says_so(demo):
    page = demo.post("/app/restore", files={"page": ("page.json", "{}")}, project="api", upcoming="0")
    assert page.status_code == 400 and "not a Hermit JSON export" in page.text


@pytest.mark.parametrize(
    "parameter", ["filename*", "filename*=idna''a", "(" * 3000], ids=["bare", "charset", "deep"]
)
def test_an_upload_with_a_malformed_header_is_refused(demo, parameter):
    body = f'--b\r\nContent-Disposition: form-data; name="file"; {parameter}\r\n\r\n{RULES}\r\n--b--\r\n'
    headers = {"Content-Type": "multipart/form-data; boundary=b", "X-CSRF-Token": demo.csrf}
    assert demo.http.post(IMPORT, content=body, headers=headers).status_code == 400


@pytest.mark.parametrize("filler", ["a", ";", '"', "; a=b", "\r\nA: b"])
def test_a_huge_part_header_is_refused_before_it_is_parsed(demo, monkeypatch, filler):
    parsed, parse = [], multipart.parse_options_header
    monkeypatch.setattr(multipart, "parse_options_header", lambda value: parsed.append(value) or parse(value))
    header = 'Content-Disposition: form-data; name="text"; x=' + filler * (256 * 1024 // len(filler))
    headers = {"Content-Type": "multipart/form-data; boundary=b", "X-CSRF-Token": demo.csrf}
    page = demo.http.post(IMPORT, content=f"--b\r\n{header}\r\n\r\n{RULES}\r\n--b--\r\n", headers=headers)
    assert (page.status_code, "arrived damaged" in page.text, parsed) == (400, True, [])


def pick(demo, text, name="AGENTS.md"):
    return demo.post(IMPORT, files={"file": (name, text.encode())} if name else None, text=text)


def confirm(demo, preview, untick=(), **more):
    """Sends the form as a browser would."""
    ticked = re.findall(r'name="keep" value="(\d+)" checked', preview.text)
    fields = {name: value for name, value in fields_of(preview).items() if name != "placed"}
    kinds = dict.fromkeys(re.findall(r'name="(kind-\d+)"', preview.text), "fact")
    return demo.post(SAVE, **fields | kinds | more, keep=[each for each in ticked if each not in untick])


@pytest.mark.parametrize("name", ["AGENTS.md", None])
def test_unticked_lines_stay_unticked_and_make_room_for_the_rest(demo, name):
    text = "".join(f"- Rule {number} holds\n" for number in range(302))
    confirm(demo, pick(demo, text, name), untick=[str(number) for number in range(1, 300)])
    preview = pick(demo, text, name)
    assert re.findall(r'value="(\d+)" checked', preview.text) == ["300", "301"]
    assert (
        preview.text.index("Rule 301") < preview.text.index("Rule 1 ") and "unticked before" in preview.text
    )
    demo.post(SAVE, **fields_of(preview) | {"keep": ["7"], "kind-7": "fact"})
    assert {memory["text"] for memory in demo.memories("api")} == {"Rule 0 holds", "Rule 7 holds"}


def test_an_edited_file_shows_its_difference_first(demo):
    confirm(demo, pick(demo, RULES + "\nRun this:\n\n```sh\nmake check\n```\n"))
    preview = pick(demo, RULES.replace("2 spaces", "4 spaces"))
    assert "Style: Use 4 spaces Was: Style: Use 2 spaces updated" in text_of(preview)
    assert "make check retired" in text_of(preview) and "and 1 change for 0.05" in text_of(preview)
    assert "Brought in line" in confirm(demo, preview).text
    assert sorted(memory["version"] for memory in demo.memories("api") if not memory["retired"]) == [1, 1, 2]


def test_another_file_of_the_same_name_retires_nothing_unasked(demo):
    confirm(demo, pick(demo, RULES))
    question = pick(demo, "- Be kind\n")
    preview = demo.post(IMPORT, **fields_of(question), folder="")
    assert "would retire 3 of the 3" in preview.text and confirm(demo, preview).status_code == 409
    confirm(demo, demo.post(IMPORT, **fields_of(question), add_only="yes"))
    assert [memory["retired"] for memory in demo.memories("api")] == [False] * 4


def test_a_source_is_listed_and_forgotten(demo):
    confirm(demo, pick(demo, RULES, "<b>.md"))
    page = demo.get(IMPORT)
    assert "&lt;b&gt;.md" in page.text and "3 memories" in text_of(page)
    demo.remember("api", "Typed by hand")
    listed = demo.get(
        html.unescape(re.search(r'href="([^"]+)" title="Show its memories"', page.text)[1])
    ).text
    assert "Use 2 spaces" in listed and "Typed by hand" not in listed
    assert "Forgot 3 memories" in demo.confirm("/app/project/import/forget?project=api", source="<b>.md").text


def test_a_restore_in_the_app_stays_private_unless_shared(demo):
    demo.remember("acme/api", "Private")
    files = {"page": ("page.json", demo.get("/app/project/export?project=acme/api").text)}
    demo.user.api.delete("/projects/acme/api")
    demo.make_team()
    answers = [
        demo.post("/app/restore", files, project="acme/api", upcoming="0", **more).json()
        for more in ({}, {"share": "yes"})
    ]
    assert [(each["project"], each["shared"]) for each in answers] == [
        ("@me/acme/api+private", False),
        ("acme/api", True),
    ]
    assert answers[1]["balance"] == demo.user.credit()


A = "- Use pnpm for installs\n- Run the unit tests before pushing\n- Keep commits small\n"


def in_force(demo):
    return {one["text"]: one for one in demo.memories("api") if not one["retired"]}


@pytest.mark.parametrize("root", [A, "- Keep commits small\n"], ids=["three rules", "one rule"])
def test_a_second_agents_file_is_asked_for_its_folder(demo, root):
    confirm(demo, pick(demo, root))
    credit, question = demo.user.credit(), pick(demo, "- Style with Tailwind\n")
    assert "Which folder is this" in question.text and demo.user.credit() == credit
    confirm(demo, demo.post(IMPORT, **fields_of(question), folder="./web/"))
    saved = in_force(demo)
    new = saved.pop("Style with Tailwind")
    assert (new["source"], new["paths"]) == ("web/AGENTS.md", ["web/**"])
    assert [(one["source"], one["paths"]) for one in saved.values()] == [("AGENTS.md", [])] * root.count("\n")
    assert "An edit of web/AGENTS.md" in text_of(pick(demo, root + "- Tag releases\n"))


def test_a_folder_can_be_given_with_the_file(demo):
    files = {"file": ("AGENTS.md", A)}
    assert "from the top of the repository" in demo.post(IMPORT, files, folder="../web").text
    confirm(demo, demo.post(IMPORT, files, folder="packages\\web\\AGENTS.md"))
    assert {tuple(one["paths"]) for one in demo.memories("api")} == {("packages/web/**",)}


def test_a_scope_chosen_at_the_command_line_outlasts_an_import_in_the_app(demo):
    body = {"text": A, "filename": "AGENTS.md", "sync": True, "paths": ["docs/**"]}
    demo.user.api.post("/projects/api/import", json=body).raise_for_status()
    confirm(demo, pick(demo, A + "- Tag releases\n"))
    assert [one["paths"] for one in demo.memories("api")] == [["docs/**"]] * 4


def test_a_file_that_does_not_decode_is_offered_a_choice_of_encoding(demo):
    files = {"file": ("AGENTS.md", "- Use pnpm\n- Всегда запускай тесты\n".encode("koi8-r"))}
    question = demo.post(IMPORT, files, folder="web")
    assert "Line 2 is not valid UTF-8" in question.text and demo.user.credit() == 50
    assert "No encoding has that name" in demo.post(IMPORT, **fields_of(question), encoding="rot13").text
    for name in re.findall(r'<option value="([\w-]+)"', question.text):
        codecs.lookup(name)
    confirm(demo, demo.post(IMPORT, **fields_of(question), encoding="koi8-r"))
    assert in_force(demo)["Всегда запускай тесты"]["source"] == "web/AGENTS.md"


@pytest.mark.without_model
def test_the_preview_puts_new_rules_first_folds_the_rest_and_shows_code(demo):
    rules = "".join(f"- Build part {number} with `make part{number}`\n" for number in range(60))
    confirm(demo, pick(demo, rules))
    shown, _, folded = pick(demo, rules + "- Format with `ruff <path>`\n").text.partition("<details>")
    assert "Format with <code>ruff &lt;path&gt;</code>" in shown and "Build part" not in shown
    assert folded.count("duplicate, skipped") == 60 and "`" not in shown + folded


def after_importing_a(demo):
    """The address of its second memory."""
    confirm(demo, pick(demo, A))
    return f"/app/memories/{in_force(demo)['Run the unit tests before pushing']['id']}"


def correct(demo, address, text="Run the unit tests before merging"):
    demo.post(address, text=text, version="1").raise_for_status()


def test_an_unrelated_rule_in_a_corrected_ones_place_is_new(demo):
    correct(demo, after_importing_a(demo))
    preview = pick(demo, A.replace("Run the unit tests before pushing", "Never log card numbers"))
    assert "corrected by a person" not in preview.text
    assert "Imported 1 memory" in confirm(demo, preview).text
    assert {"Never log card numbers", "Run the unit tests before merging"} <= in_force(demo).keys()


@pytest.mark.parametrize("forgotten", [True, False], ids=["forgotten", "corrected"])
def test_taking_the_files_words_saves_them_at_the_quoted_price(demo, forgotten):
    second, edited = after_importing_a(demo), A.replace("tests", "tests and the linter")
    demo.confirm(f"{second}/forget") if forgotten else correct(demo, second)
    confirm(demo, pick(demo, edited))  # "Decide later" leaves the question open.
    preview = pick(demo, edited)
    assert "Take the file's words, for 0.05 credits" in text_of(preview)
    credit = demo.user.credit()
    confirm(demo, preview, prefer="file")
    assert demo.user.credit() == pytest.approx(credit - 0.05)
    assert in_force(demo).keys() == {line[2:] for line in edited.splitlines()}


def test_a_stale_preview_saves_nothing_and_is_shown_afresh(demo):
    after_importing_a(demo)
    stale = pick(demo, A + "- Tag releases\n")
    confirm(demo, pick(demo, A.replace("pnpm", "bun") + "- Squash on merge\n"))
    before, credit = in_force(demo), demo.user.credit()
    fresh = confirm(demo, stale)
    assert (fresh.status_code, demo.user.credit(), in_force(demo)) == (409, credit, before)
    assert "Was: Use bun for installs" in text_of(fresh) and "Squash on merge retired" in text_of(fresh)
    assert "1 memory and 1 change for 0.10" in text_of(fresh)
    confirm(demo, fresh)
    assert {"Use pnpm for installs", "Tag releases"} <= in_force(demo).keys()


def test_a_fresh_preview_ticks_what_the_stale_one_did_not_offer(demo):
    memory = demo.remember("api", "Use pnpm for installs")
    stale = pick(demo, A)
    demo.confirm(f"/app/memories/{memory}/forget")
    fresh = confirm(demo, stale, untick=["2"])
    assert re.findall(r'value="(\d+)" checked', fresh.text) == ["0", "1"]


def test_an_unticked_rule_stays_out_under_a_renamed_heading(demo):
    rules = "## Testing\n- Run the unit tests before pushing\n- Seed fixtures from factories\n"
    confirm(demo, pick(demo, rules), untick=["1"])
    preview = pick(demo, rules.replace("Testing", "Tests"))
    assert "Seed fixtures from factories unticked before" in text_of(preview)
    confirm(demo, preview)
    assert list(in_force(demo)) == ["Tests: Run the unit tests before pushing"]


def test_a_source_takes_a_restored_wording_with_it_and_says_when_a_correction_stays(demo):
    def forget_the_source():
        return text_of(demo.confirm("/app/project/import/forget?project=api", source="AGENTS.md"))

    second = after_importing_a(demo)
    confirm(demo, pick(demo, A.replace("the unit", "all the unit")))
    demo.post(f"{second}/restore", restore="1").raise_for_status()
    assert "Forgot 3 memories." in forget_the_source() and demo.memories("api") == []
    correct(demo, after_importing_a(demo))
    assert "Forgot 2 memories. What a person reworded" in forget_the_source()


def test_the_preview_shows_the_guards_that_it_derives(demo):
    preview = pick(demo, "- Never run `git reset --hard`\n")
    assert "Holds run git reset --hard (derived from its words)" in text_of(preview)
    assert "Holds run git reset --hard (derived from its words)" in text_of(confirm(demo, preview))


def test_a_teams_profile_is_restored_for_someone_outside_the_team(demo, guest):
    demo.remember(f"{demo.make_team()}/@team", "Squash commits")
    [entry] = demo.get("/app/account/export").json()["projects"]
    files = {"page": ("page.json", json.dumps(entry))}
    answer = guest.post("/app/restore", files, project=entry["project"], upcoming="0").json()
    assert (answer["saved"], answer["shared"]) == (1, False) and "its profile" in answer["notices"][0]


@pytest.mark.without_model
def test_a_large_file_in_utf_32_gets_through_both_steps(demo):
    text = A + "\n```py\n" + "x = 1\n" * 30_000 + "```\n"
    preview = demo.post(IMPORT, files={"file": ("AGENTS.md", text.encode("utf-32"))})
    assert "Imported 3 memories" in confirm(demo, preview).text
