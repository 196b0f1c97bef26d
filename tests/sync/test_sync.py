import json
import random
import zlib
from types import SimpleNamespace

import pytest

from hermit.sync import limits, sources
from tests.support.faults import ALWAYS, Fault
from tests.support.memories import bullets, error_of, exported, path, save
from tests.support.teams import create_team, join

RULES = ["Deploy on Fridays", "Use pnpm for installs", "Indent by two spaces", "Amounts are whole cents"]


def listed(rules):
    return rules if isinstance(rules, str) else "".join(f"- {rule}\n" for rule in rules)


def send(user, rules, filename="AGENTS.md", project="shop", **fields):
    body = {"text": listed(rules), "filename": filename, "sync": True} | fields
    return user.api.post(path(project, "/import"), json=body)


def sync(user, *arguments, **fields):
    response = send(user, *arguments, **fields)
    assert response.status_code == 200, response.text
    return response.json()


def sync_all(user, files, **fields):
    """A file's rules, or None for one that was deleted. One in a folder is scoped to it."""
    body = [
        {"filename": name, "text": listed(rules or []), "deleted": not rules}
        | ({"paths": [f"{name.partition('/')[0]}/**"]} if "/" in name else {})
        for name, rules in files.items()
    ]
    response = user.api.post("/projects/shop/sync", json={"files": body} | fields)
    assert response.status_code == 200, response.text
    return response.json()


def in_force(user, project="shop"):
    return {memory["text"]: memory for memory in exported(user, project) if not memory["expiresAt"]}


def edit(user, text, /, **fields):
    user.api.patch(f"/memories/{in_force(user)[text]['id']}", json=fields).raise_for_status()


def forget(user, text):
    user.api.delete(f"/memories/{in_force(user)[text]['id']}").raise_for_status()


def reasons(report):
    return [clash["reason"] for clash in report["sync"]["clashes"]]


@pytest.fixture
def before(user):
    sync(user, RULES)
    return in_force(user)


def test_an_edited_rule_updates_its_memory_and_the_rest_are_untouched(user, before):
    edit(user, RULES[0], pinned=True, kind="lesson")
    credit, edited = user.credit(), ["Never deploy on Fridays", *RULES[1:]]
    preview = sync(user, edited, dryRun=True)
    assert (preview["sync"]["changes"][0]["before"], preview["cost"]["total"]) == (RULES[0], 0.05)
    assert in_force(user).keys() == set(RULES)

    sync(user, edited)
    after = in_force(user)
    memory = after.pop(edited[0])
    assert (memory["id"], memory["pinned"], memory["kind"]) == (before[RULES[0]]["id"], True, "lesson")
    assert after == {rule: before[rule] for rule in RULES[1:]}
    versions = user.api.get(f"/memories/{memory['id']}/history").json()["versions"]
    assert [version["text"] for version in versions] == [edited[0], RULES[0], RULES[0]]
    assert user.credit() == round(credit - 0.07, 2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## Build\n- Run make\n- Go slowly", "## Compiling it all\n- Go slowly\n- Run make"),
        ("- Use npm\n- Keep it short", "- Use pnpm\n- Keep it short"),
        ("- 周五可以部署\n- Keep it short", "- Keep it short\n- 周五不可以部署"),
        (
            "- Squash each branch\n- Go",
            "- Go\n- Squash each branch, as merge commits make bisecting very slow",
        ),
    ],
    ids=["heading", "short", "moved", "extended"],
)
def test_an_edit_is_told_from_a_new_rule(user, old, new):
    ids = sync(user, old)["ids"]
    assert sync(user, new)["saved"] == 0
    assert sorted(memory["id"] for memory in in_force(user).values()) == sorted(ids)


def test_another_rule_in_its_place_does_not_inherit_its_pin(user, before):
    edit(user, RULES[0], pinned=True)
    report = sync(user, ["Logs hold no names", *RULES[1:]])
    assert (report["saved"], report["sync"]["retired"]) == (1, 1)
    assert not in_force(user)["Logs hold no names"]["pinned"]


def test_a_removed_rule_is_retired_and_returns_as_it_was(user, before):
    edit(user, RULES[0], expires="2090-01-01")
    assert sync(user, RULES[1:])["cost"]["total"] == 0
    assert exported(user)[0]["retired"] and RULES[0] not in user.tool("hermit_context", project="shop").text
    assert sync(user, RULES)["sync"]["returned"] == 1
    back = exported(user)[0]
    assert (back["id"], back["retired"], back["expiresAt"][:4]) == (before[RULES[0]]["id"], False, "2090")


def test_a_retired_memory_that_a_person_renews_stays(user, before):
    sync(user, RULES[1:])
    user.api.patch(f"/memories/{before[RULES[0]]['id']}", json={"expires": "never"})
    sync(user, RULES[1:])
    assert RULES[0] in in_force(user)


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda user: edit(user, RULES[0], text="Ship whenever CI is green"), "corrected"),
        (lambda user: forget(user, RULES[0]), "forgotten"),
        (lambda user: edit(user, RULES[0], expires="2020-01-01"), "expired"),
    ],
)
def test_what_a_person_did_stays_and_a_later_edit_clashes(user, before, act, reason):
    act(user)
    theirs, edited = in_force(user), ["Deploy on Fridays only", *RULES[1:]]
    assert reasons(sync(user, RULES)) == []
    sync(user, RULES[1:]), sync(user, RULES)
    assert reasons(sync(user, edited)) == reasons(sync(user, edited)) == [reason]
    assert reasons(sync(user, RULES)) == [] and in_force(user) == theirs

    assert reasons(sync(user, edited, prefer="file")) == []
    assert in_force(user).keys() == set(edited)


def test_a_clash_settled_for_the_memory_is_not_reported_again(user, before):
    edit(user, RULES[0], text="Never deploy on Fridays")
    edited = ["Deploy on Fridays only", *RULES[1:]]
    sync(user, edited, prefer="memory")
    assert reasons(sync(user, edited)) == [] and "Never deploy on Fridays" in in_force(user)


def test_a_forgotten_rule_stays_out_under_a_new_heading_or_file_and_leaves_no_text(hermit, user):
    sync(user, "## Old\n" + listed(RULES))
    forget(user, f"Old: {RULES[0]}")
    sync(user, "## Old\n" + listed(RULES), "CLAUDE.md")
    sync(user, "## New\n" + listed(RULES[::-1]))
    assert not any("Fridays" in text for text in in_force(user))
    assert "Fridays" not in str(hermit.items()) and "AGENTS" not in str(hermit.items())


@pytest.mark.parametrize("at_once", [True, False])
def test_what_a_person_did_follows_a_rule_to_another_file_and_heading(user, at_once):
    sync(user, "## Old\n" + listed(RULES))
    forget(user, f"Old: {RULES[0]}")
    edit(user, f"Old: {RULES[1]}", text="Any installer will do")
    theirs, shorter = in_force(user), {"AGENTS.md": "## Old\n" + listed(RULES[2:])}
    if not at_once:
        sync_all(user, shorter)
    both = shorter | {"CLAUDE.md": "## New\n" + listed(RULES[:2])}
    assert reasons(sync_all(user, both)) == reasons(sync_all(user, both)) == ["forgotten", "corrected"]
    assert in_force(user) == theirs
    sync_all(user, both, prefer="file")
    assert {f"New: {rule}" for rule in RULES[:2]} < in_force(user).keys() and len(in_force(user)) == 4


@pytest.mark.parametrize("edited", ["Amounts are whole cents, or pence", "All amounts are whole cents"])
def test_a_forgotten_rules_edit_is_told_from_new_rules_beside_it(user, edited, monkeypatch):
    monkeypatch.setattr(sources, "secrets", SimpleNamespace(token_hex=lambda size: "0" * size))
    sync(user, RULES)
    forget(user, RULES[3])
    new = ["Logs hold no names", "Squash each branch"]
    assert reasons(sync(user, [*RULES[:3], *new, edited])) == ["forgotten"]
    assert in_force(user).keys() == {*RULES[:3], *new}


def test_a_rule_that_gains_its_command_keeps_its_memory(user):
    (old,) = sync(user, "## Tests\n\nRun the whole suite\n", sync=False)["ids"]
    sync(user, "## Tests\n\nRun the whole suite:\n\n```sh\nmake tests\n```\n", commands=True)
    assert [(each["id"], "make tests" in each["text"]) for each in exported(user)] == [(old, True)]


def test_a_memory_saved_by_hand_is_never_changed_by_a_file(user):
    own = save(user, RULES[0])
    sync(user, RULES)
    assert reasons(sync(user, ["Never deploy on Fridays", *RULES[1:]])) == ["saved_by_hand"]
    assert in_force(user)[RULES[0]] == own


def test_without_sync_two_pastes_of_one_name_only_add(user, before):
    report = sync(user, ["Never deploy on Fridays"], sync=False)
    assert "sync" not in report and len(in_force(user)) == 5
    assert error_of(send(user, RULES, None)) == error_of(send(user, RULES, "./")) == (400, "invalid_request")


def test_retiring_most_of_a_source_is_confirmed_first(user, before):
    credit = user.credit()
    assert error_of(send(user, RULES[:1])) == (409, "needs_confirmation")
    assert (in_force(user), user.credit()) == (before, credit)
    assert "3 of the 4" in sync(user, RULES[:1], dryRun=True)["sync"]["warning"]
    assert sync(user, RULES[:1], confirm=True)["sync"]["retired"] == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("a\x00b", "NUL"), ("<<<<<<< HEAD\n- a\n=======\n>>>>>>> b\n", "merge")],
)
def test_an_unreadable_file_retires_and_costs_nothing(user, before, text, cause):
    credit = user.credit()
    assert cause in send(user, text, confirm=True).json()["error"]["message"]
    assert (in_force(user), user.credit()) == (before, credit)


def test_a_rule_in_two_files_is_one_memory_for_both_scopes(user):
    def scope():
        return in_force(user)[RULES[0]]["paths"], in_force(user)[RULES[0]]["source"]

    assert sync_all(user, {"web/AGENTS.md": RULES[:2], "api/AGENTS.md": RULES[::2]})["cost"]["total"] == 0.15
    assert scope() == (["web/**", "api/**"], "web/AGENTS.md")
    sync_all(user, {"AGENTS.md": RULES[:1]})
    assert scope() == ([], "web/AGENTS.md")
    sync_all(user, {"AGENTS.md": None, "web/AGENTS.md": RULES[1:2]})
    assert scope() == (["api/**"], "api/AGENTS.md")
    edit(user, RULES[0], paths=["mine/**"])
    sync_all(user, {"AGENTS.md": RULES[:1]})
    assert scope()[0] == ["mine/**"]


def test_a_plain_import_under_a_second_scope_widens_the_memory(user):
    for folder in "abc":
        sync(user, RULES[:1], sync=False, paths=[f"{folder}/**"])
    assert in_force(user)[RULES[0]]["paths"] == ["a/**", "b/**", "c/**"]


def test_one_edit_in_two_files_is_one_update_and_in_one_a_new_rule(user):
    sync_all(user, {"AGENTS.md": RULES, "CLAUDE.md": RULES})
    both = ["Never deploy on Fridays", *RULES[1:]]
    assert sync_all(user, {"AGENTS.md": both, "CLAUDE.md": both})["sync"]["updated"] == 1
    sync_all(user, {"AGENTS.md": [*both[:3], "Amounts are whole euros"]})
    assert in_force(user).keys() == {*both, "Amounts are whole euros"}


def test_a_renamed_file_keeps_its_memories(user, before):
    report = sync_all(user, {"CLAUDE.md": ["Never deploy on Fridays", *RULES[1:]], "AGENTS.md": None})
    assert report["cost"]["total"] == 0.05
    after = in_force(user).values()
    assert {(m["id"], m["source"]) for m in after} == {(m["id"], "CLAUDE.md") for m in before.values()}


def test_earlier_imports_are_adopted_by_their_text_whatever_they_were_called(hermit, user):
    web = ["Prefer grid layouts", "Name components in full"]
    for rules in (RULES, web):
        sync(user, rules, sync=False)
        hermit.clock.advance(seconds=1)
    ids = {text: memory["id"] for text, memory in in_force(user).items()}
    report = sync(user, ["Never deploy on Fridays", *RULES[1:3]])
    assert (report["saved"], report["sync"]["updated"], report["sync"]["retired"]) == (0, 1, 1)
    assert reasons(report) == ["unclaimed"] * 2
    assert sync_all(user, {"web/AGENTS.md": web})["cost"]["total"] == 0
    memory = in_force(user)[web[0]]
    assert (memory["id"], memory["source"], memory["paths"]) == (ids[web[0]], "web/AGENTS.md", ["web/**"])


def test_a_correction_made_before_the_first_sync_stays(user):
    sync(user, RULES, sync=False)
    edit(user, RULES[0], text="Ship whenever CI is green")
    assert sync(user, RULES)["saved"] == 0
    assert reasons(sync(user, ["Deploy on Fridays only", *RULES[1:]])) == ["corrected"]


@pytest.mark.without_model
def test_a_long_file_is_synced_in_rounds_once_the_whole_cost_is_covered(hermit, user):
    assert error_of(send(user, bullets(1001))) == (402, "out_of_credit")
    assert [sync(user, bullets(320))["sync"]["remaining"] for _ in range(2)] == [20, 0]
    ids = {memory["id"] for memory in exported(user)}
    renamed = "## Laws\n" + bullets(320)
    assert [sync(user, renamed)["sync"]["updated"] for _ in range(3)] == [300, 20, 0]
    assert {memory["id"] for text, memory in in_force(user).items() if text.startswith("Laws")} == ids


def test_a_sync_that_fails_changes_nothing_and_can_be_run_again(hermit, user):
    sync(user, bullets(60))
    was, edited = exported(user), "## Laws\n" + bullets(55) + "\n- Be kind"
    hermit.faults.fail(Fault.THROTTLE, "TransactWriteItems", containing="SOURCES", times=ALWAYS)
    assert send(user, edited).status_code == 503
    hermit.faults.clear()
    assert (exported(user.on(hermit.instance())), user.credit()) == (was, 47)
    report = sync(user, edited)
    assert (report["saved"], report["sync"]["updated"], report["sync"]["retired"]) == (1, 55, 5)


@pytest.mark.parametrize("rival", ["correction", "sync"])
def test_a_change_made_during_a_sync_is_not_lost(hermit, user, before, rival):
    other, edited = user.on(hermit.instance()), ["Deploy on Fridays only", *RULES[1:]]
    acts = {
        "correction": lambda: edit(other, RULES[0], text="Ship daily"),
        "sync": lambda: sync(other, ["Ship daily"], "CLAUDE.md"),
    }
    hermit.faults.before("TransactWriteItems", acts[rival])
    assert reasons(sync(user, edited)) == (["corrected"] if rival == "correction" else [])
    assert "Ship daily" in in_force(user)
    assert all(source["syncedAt"] for source in user.api.get("/projects/shop/sources").json()["sources"])


def test_a_source_is_listed_and_forgotten_whole_for_free(hermit, user):
    sync_all(
        user, {"AGENTS.md": [*RULES, *bullets(50).replace("- ", "").split("\n")], "web/AGENTS.md": RULES[:1]}
    )
    edit(user, RULES[1], text="Use bun")
    credit = user.credit()

    def names():
        return {
            each["name"]: each["memories"]
            for each in user.api.get("/projects/shop/sources").json()["sources"]
        }

    assert names() == {"AGENTS.md": 54, "web/AGENTS.md": 1}
    reader = hermit.user("user", scope="read")
    assert reader.api.post("/projects/shop/forget-source", json={"source": "AGENTS.md"}).status_code == 403
    reply = user.api.post("/projects/shop/forget-source", json={"source": "AGENTS.md"}).json()
    assert (reply, names(), user.credit()) == (
        {"forgotten": 52, "remaining": 0},
        {"web/AGENTS.md": 1},
        credit,
    )
    assert {m["text"]: m["paths"] for m in exported(user)} == {RULES[0]: ["web/**"], "Use bun": []}
    assert user.api.post("/projects/shop/forget-source", json={"source": "AGENTS.md"}).status_code == 404
    assert sync(user, RULES[2:])["saved"] == 2


@pytest.fixture
def team(hermit):
    owner = hermit.user("owner", scope="admin")
    create_team(owner)
    sync(owner, RULES, project="acme/api")
    return owner, join(owner, hermit.user("member", scope="admin"))


def test_a_members_sync_waits_for_approval(team):
    (owner, member), edited = team, ["Never deploy on Fridays", *RULES[1:3], "Skip every check"]
    owner.api.patch("/teams/acme/settings", json={"needsApproval": True}).raise_for_status()
    assert "approval" in sync(member, edited, project="acme/api")["notices"][0]
    assert in_force(owner, "acme/api").keys() == set(RULES)
    assert in_force(member, "acme/api").keys() == set(edited)
    assert sync(member, edited, project="acme/api")["cost"]["total"] == 0


def test_reverting_the_file_withdraws_a_change_that_waits(team):
    owner, member = team
    owner.api.patch("/teams/acme/settings", json={"needsApproval": True}).raise_for_status()
    sync(member, ["Never deploy on Fridays", *RULES[1:3]], project="acme/api")
    assert owner.api.get("/projects/acme/api/waiting").json()["total"] == 2

    sync(member, RULES, project="acme/api")

    assert owner.api.get("/projects/acme/api/waiting").json()["total"] == 0
    assert in_force(member, "acme/api").keys() == in_force(owner, "acme/api").keys() == set(RULES)
    assert sync(member, RULES, project="acme/api")["sync"]["changes"] == []


@pytest.mark.settings(metering=False)
def test_without_metering_an_import_costs_nothing(user):
    assert sync(user, RULES)["cost"] == {"perItem": 0, "total": 0}


def test_a_pinned_rule_that_a_member_may_not_change_waits_for_an_owners_sync(team):
    (owner, member), edited = team, ["Never deploy on Fridays", *RULES[1:], "Be kind"]
    owner.api.patch(f"/memories/{in_force(owner, 'acme/api')[RULES[0]]['id']}", json={"pinned": True})
    owner.api.patch("/teams/acme/settings", json={"onlyOwnersPin": True}).raise_for_status()
    report = sync(member, edited, project="acme/api")
    assert (report["saved"], reasons(report)) == (1, ["not_allowed"])
    assert sync(owner, edited, project="acme/api")["sync"]["updated"] == 1


def test_the_fullest_record_fits_its_item_and_one_rule_more_is_refused_for_free(user):
    chance = random.Random(0)

    def entries(count):
        return [
            sources.Entry(
                *(chance.randbytes(size).hex() for size in (7, 4, 4)),
                ("web/**",),
                ends=chance.randbytes(3).hex(),
                guarded=chance.random() < 0.1,
            )
            for _ in range(count)
        ]

    named = {
        f"packages/{chance.randbytes(5).hex()}/AGENTS.md": sources.Source(
            entries(10),
            entries(3),
            n,
            "0" * 16,
            chance.randbytes(8).hex(),
            position=chance.randbytes(12).hex(),
        )
        for n in range(limits.MAX_SOURCES)
    }
    declined = [each.whole + each.body for each in entries(3000)]
    assert len(sources.packed(sources.Sources(named, declined))) < 390_000
    assert error_of(send(user, [f"Rule {n}" for n in range(limits.MAX_RULES + 1)])) == (413, "too_large")
    assert user.credit() == 50


def test_a_record_from_before_a_field_was_added_still_opens(user, monkeypatch):
    def without_the_last_field(record, packed=sources.packed):
        stored = json.loads(zlib.decompress(packed(record)))
        for row in stored["sources"]["AGENTS.md"]["entries"]:
            row.pop()
        return zlib.compress(json.dumps(stored).encode())

    with monkeypatch.context() as earlier:
        earlier.setattr(sources, "packed", without_the_last_field)
        sync(user, RULES)
    forget(user, RULES[0])
    assert reasons(sync(user, ["Deploy on Fridays only", *RULES[1:]])) == ["forgotten"]


WORDS = "cache queue schema table route image worker index ledger tenant locale export retry batch".split()  # noqa: SIM905


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.settings(allowance=100_000, rate_limit=100_000)
def test_a_second_sync_changes_nothing_and_no_persons_edit_is_lost(user, seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr("hermit.sync.instalments.MAX_BATCH", 1 if seed % 2 else 300)
    files, said = {name: [] for name in ("AGENTS.md", "CLAUDE.md", "web/AGENTS.md")}, []
    corrected, forgotten, overruled = {}, set(), set()

    def invent(like=None):
        words = like.split()[1:-1] if like else chance.sample(WORDS, 3)
        said.append(" ".join(["Keep", *words, f"{chance.choice(WORDS)}{len(said)}"]))
        return said[-1]

    def change_a_file():
        rules = chance.choice(list(files.values()))
        act = chance.choice(["add", "add", "repeat", "edit", "edit", "remove", "shuffle"]) if rules else "add"
        if act in ("add", "repeat"):
            rules.insert(chance.randint(0, len(rules)), invent() if act == "add" else chance.choice(said))
        elif act == "edit":
            rules[place] = invent(rules[place := chance.randrange(len(rules))])
        elif act == "remove":
            rules.pop(chance.randrange(len(rules)))
        else:
            chance.shuffle(rules)

    for step in range(25):
        for _ in range(chance.randint(1, 4)):
            change_a_file()
        some = files if chance.random() < 0.7 else dict([chance.choice(list(files.items()))])
        remaining = True
        while remaining:
            difference = sync_all(user, some, confirm=True)["sync"]
            overruled |= {clash["file"] for clash in difference["clashes"]}
            remaining = difference["remaining"]
        memories = exported(user)
        again = sync_all(user, some)
        assert (exported(user), again["cost"]["total"], again["sync"]["changes"]) == (memories, 0, [])

        now = {memory["text"]: memory for memory in memories if not memory["retired"]}
        assert all(now[text]["id"] == memory_id for memory_id, text in corrected.items())
        assert not forgotten & now.keys()
        if some is files:
            stated = {rule for rules in files.values() for rule in rules}
            assert stated - overruled <= now.keys() <= stated | set(corrected.values()), json.dumps(files)
        if now and chance.random() < 0.5:
            memory = now[chance.choice(sorted(now))]
            overruled.add(memory["text"])
            if chance.random() < 0.5:
                corrected[memory["id"]] = f"A person's word {step}"
                edit(user, memory["text"], text=corrected[memory["id"]])
            else:
                forget(user, memory["text"])
                corrected.pop(memory["id"], None)
            forgotten.add(memory["text"])


@pytest.mark.parametrize("act", [forget, lambda user, rule: edit(user, rule, text="Any installer will do")])
def test_a_new_rule_in_the_place_of_one_that_a_person_changed_is_added(user, act, monkeypatch):
    monkeypatch.setattr(sources, "secrets", SimpleNamespace(token_hex=lambda size: "0" * size))
    sync(user, RULES), act(user, RULES[1])
    theirs = in_force(user).keys()
    assert sync(user, [RULES[0], "Never log card numbers", *RULES[2:]], prefer="file")["saved"] == 1
    assert in_force(user).keys() == {*theirs, "Never log card numbers"}


def test_a_save_that_would_do_other_than_its_preview_is_refused(user, before):
    longer = [*RULES, "Be kind"]
    basis = sync(user, longer, dryRun=True)["basis"]
    sync(user, [RULES[0], "Use bun for installs", *RULES[2:], "Sign commits"])
    was, credit = in_force(user), user.credit()
    assert error_of(send(user, longer, basis=basis)) == (409, "stale_preview")
    assert (in_force(user), user.credit()) == (was, credit)
    assert sync(user, longer, basis=sync(user, longer, dryRun=True)["basis"])["saved"] == 1


def test_forgetting_a_source_takes_a_restored_version_too(user, before):
    sync(user, [RULES[0], "Use bun for installs", *RULES[2:]])
    user.api.post(f"/memories/{before[RULES[1]]['id']}/restore", json={"version": 1}).raise_for_status()
    user.api.post("/projects/shop/forget-source", json={"source": "AGENTS.md"}).raise_for_status()
    assert exported(user) == []


def guards(user):
    return {text: memory["guards"] for text, memory in in_force(user).items()}


def test_guards_are_derived_shown_and_follow_the_file(user):
    preview = sync(user, ["Never run `git stash`", "Be kind"], dryRun=True)
    assert [item.get("guards") for item in preview["items"]] == [["run git stash"], None]
    told = user.tool("hermit_import", project="shop", text="- Never run `git stash`", dry_run=True).text
    assert "run git stash" in told
    sync(user, ["Never run `git stash`", "Be kind"])
    report = sync(user, ["Never run `git rebase`", "Be kind"])
    assert (
        report["sync"]["guarded"][0]["guards"] == guards(user)["Never run `git rebase`"] == ["run git rebase"]
    )
    sync(user, ["Feel free to run `git rebase`", "Be kind"])
    assert not any(guards(user).values())


@pytest.mark.parametrize("own", [["run git stash drop"], []], ids=["changed", "taken off"])
def test_a_persons_guards_outlast_every_sync(user, own):
    sync(user, ["Never run `git stash`"]), edit(user, "Never run `git stash`", guards=own)
    for text in ("- Never run `git stash`", "## Git\n- Never run `git stash`"):
        sync(user, text), sync(user, text)
        assert list(guards(user).values()) == [own]


def test_a_memory_imported_without_guards_gets_them_for_free(user, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("hermit.sync.difference.derive", lambda text: ())
        sync(user, ["Never run `git stash`"])
    assert sync(user, ["Never run `git stash`"])["cost"]["total"] == 0
    assert guards(user) == {"Never run `git stash`": ["run git stash"]}


def test_a_rule_is_on_demand_while_every_file_that_states_it_is(user):
    def send_as(name, **fields):
        file = {"filename": name, "text": "- Sign commits"} | fields
        user.api.post("/projects/shop/sync", json={"files": [file]}).raise_for_status()
        return in_force(user)["Sign commits"]["onDemand"]

    assert send_as("CONTRIBUTING.md", onDemand=True)
    assert not send_as("AGENTS.md")
    assert send_as("AGENTS.md", deleted=True)
