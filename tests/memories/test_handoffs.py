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
