"""A handoff says where one person's unfinished work stands."""

from tests.support.memories import context, error_of, exported, post, save


def test_a_new_handoff_replaces_the_last_and_lapses_after_14_days(hermit, user):
    save(user, "Use pnpm", pinned=True)
    first = save(user, "Half way through the parser", handoff=True)
    hermit.clock.advance(days=13)
    reply = user.tool("hermit_remember", project="shop", text="Parser done; lexer next", handoff=True)
    hermit.clock.advance(days=13)

    assert f"[{first['id']}]" in reply.text and "new handoff" in reply.text
    text = context(user)["text"]
    assert "Half way" not in text and text.index("lexer next") < text.index("Use pnpm")
    hermit.clock.advance(days=2)
    assert "lexer next" not in context(user)["text"]
    assert save(user, "Back at it", handoff=True, expires="2099-01-01")["expiresAt"] < "2098"
    assert [memory["text"] for memory in exported(user) if memory["handoff"]] == ["Back at it"]


def test_each_member_has_their_own_which_nobody_else_can_reword(hermit):
    owner, member = hermit.user("owner", "admin"), hermit.user("member", "admin")
    owner.api.post("/teams", json={"name": "acme"})
    invite = owner.api.post("/teams/acme/invites", json={}).json()["invite"]
    member.api.post("/invites/accept", json={"token": invite["token"]})
    ids = [save(one, "Nothing in progress", "acme/api", handoff=True)["id"] for one in (owner, member)]
    save(member, "Migrating the tests", "acme/api", handoff=True)

    assert ids[0] != ids[1]
    assert "Migrating" not in context(owner, "acme/api")["text"]
    assert error_of(member.api.patch(f"/memories/{ids[0]}", json={"text": "Push"})) == (403, "forbidden")
    assert error_of(post(member, "Push", "acme/api", handoff=True, replaces=ids[0]))[0] == 400


def test_a_retried_handoff_is_free_and_one_repeated_later_is_renewed(hermit, user):
    first = save(user, "Half way", handoff=True)
    assert save(user, "Half way", handoff=True) == first and user.credit() == 49.95

    hermit.clock.advance(days=1)
    assert save(user, "Half way", handoff=True)["expiresAt"] > first["expiresAt"]


def test_each_branch_keeps_its_own(user):
    for text, branch in (("Parser begun", "parser"), ("Lexer begun", "lexer"), ("Parser done", "parser")):
        reply = user.tool("hermit_remember", project="shop", text=text, handoff=True, branch=branch)

    def resumed(**where):
        text = user.tool("hermit_context", project="shop", **where).text
        return [each for each in ("Parser begun", "Parser done", "Lexer begun", "Somewhere") if each in text]

    assert "new handoff for branch parser" in reply.text
    assert resumed(branch="lexer") == resumed(branch="refs/heads/lexer") == ["Lexer begun"]
    assert resumed(branch="parser") == resumed() == ["Parser done"] and resumed(branch="main") == []
    user.tool("hermit_remember", project="shop", text="Somewhere", handoff=True)
    assert resumed(branch="main") == ["Somewhere"] and len(exported(user)) == 3


def test_the_oldest_makes_way_once_there_are_ten_and_its_words_stay_in_history(user):
    first, *_ = [save(user, f"Step {number}", handoff=True, branch=f"b{number}") for number in range(10)]
    reply = user.tool("hermit_remember", project="shop", text="Step 10", handoff=True, branch="b10")
    versions = user.api.get(f"/memories/{first['id']}/history").json()["versions"]

    assert "took the place of that for b0" in reply.text and len(exported(user)) == 10
    assert [(each["text"], each["branch"]) for each in versions] == [("Step 10", "b10"), ("Step 0", "b0")]


def test_replaces_keeps_a_handoffs_branch_and_never_makes_two_for_one(user):
    first, _ = (save(user, f"On {branch}", handoff=True, branch=branch) for branch in ("one", "two"))

    assert save(user, "Further", handoff=True, replaces=first["id"])["branch"] == "one"
    assert error_of(post(user, "Moved", handoff=True, replaces=first["id"], branch="two"))[0] == 400
    assert save(user, "A lasting fact", branch="one")["branch"] is None
