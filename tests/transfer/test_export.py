import json

import pytest

from hermit.memories.memory import KINDS
from hermit.transfer.exports import EXPORT_FORMAT
from tests.support.faults import ALWAYS, Fault
from tests.support.memories import error_of, exported, fill, save, texts

KEPT = ("text", "kind", "pinned", "model", "source", "createdAt", "updatedAt", "expiresAt")


def varied(count):
    return [
        {
            "text": f'Line {n}\nwith 第二 "line" <b>',
            "kind": KINDS[n % 7],
            "pinned": n % 9 == 0,
            "model": f"model-{n % 3}" if n % 2 else None,
            "source": "AGENTS.md" if n % 5 == 0 else None,
            "createdAt": f"2026-01-01T00:00:00.{n + 1:06}Z",
            "updatedAt": "2026-06-01T00:00:00Z",
            "expiresAt": "2026-07-01T00:00:00Z" if n % 11 == 0 else None,
        }
        for n in range(count)
    ]


def restore(user, memories, **fields):
    return user.api.post(
        "/projects/shop/restore", json={"format": EXPORT_FORMAT, "memories": memories, **fields}
    )


def test_an_export_of_1200_restores_whole_into_another_account(hermit):
    old, new = hermit.user("old", credits=10), hermit.user("new", credits=10)
    fill(old, varied(1200))
    document = old.api.get("/projects/shop/export").json()

    while new.api.post("/projects/shop/restore", json=document).json()["remaining"]:
        pass

    restored = exported(new)
    assert [{field: memory[field] for field in KEPT} for memory in restored] == varied(1200)
    assert {memory["author"]["login"] for memory in restored} == {"new"}
    assert not {memory["id"] for memory in restored} & {memory["id"] for memory in document["memories"]}
    assert new.credit() == 0


def test_the_whole_cost_is_checked_before_anything_is_restored(user):
    assert error_of(restore(user, varied(1001))) == (402, "out_of_credit")
    assert error_of(restore(user, varied(10), upcoming=991)) == (402, "out_of_credit")
    assert (texts(user), user.credit()) == ([], 50)


def test_a_restore_that_was_cut_short_is_resumed_by_sending_it_again(hermit, user):
    hermit.faults.fail(Fault.THROTTLE, "TransactWriteItems", containing="CREDIT", after=1, times=ALWAYS)
    partial = restore(user, varied(400)).json()
    hermit.faults.clear()
    assert (partial["saved"], partial["remaining"], len(exported(user))) == (300, 100, 300)

    assert restore(user, varied(400)).json()["saved"] == 100
    assert (len(exported(user)), user.credit()) == (400, 30)


@pytest.mark.parametrize(
    "bad", [{"text": ""}, {"text": 1}, {"kind": "x"}, {"pinned": "no"}, {"createdAt": "then"}]
)
def test_a_damaged_export_names_the_memory_and_saves_nothing(user, bad):
    response = restore(user, [{"text": "Fine"}, {"text": "Also fine"} | bad])
    assert error_of(response) == (400, "invalid_request")
    assert "Memory 2" in response.text
    assert texts(user) == []


def test_a_project_too_large_for_one_reply_is_refused_whole_and_served_by_pages(hermit, user):
    for start in (0, 300):
        fill(user, [f"{n} " + "字" * 1990 for n in range(start, start + 300)])
    assert error_of(user.api.get("/projects/shop/export")) == (413, "too_large")

    assert len(exported(user)) == 600
    lines, cursor = 0, ""
    while cursor is not None:
        page = user.api.get("/projects/shop/export", params={"format": "md", "cursor": cursor})
        assert len(json.dumps(page.text)) < 6_000_000
        lines, cursor = (
            lines + sum("字" in line for line in page.text.splitlines()),
            page.headers.get("X-Next-Cursor"),
        )
    assert lines == 600


def test_a_markdown_export_is_a_rules_file_without_what_has_expired(user):
    save(user, "Use pnpm", kind="preference")
    save(user, "Freeze", expires="2020-01-01")
    response = user.api.get("/projects/shop/export", params={"format": "md"})

    assert response.headers["Content-Type"].startswith("text/markdown")
    assert "- Use pnpm" in response.text and "Freeze" not in response.text
