"""The tools, with arguments as models really send them."""

import json

import pytest

from tests.support.memories import exported, save, texts


def test_the_list_of_tools_stays_small(user):
    tools = user.rpc("tools/list").json()["result"]["tools"]

    assert len(tools) == 7 and len(json.dumps(tools)) <= 5200
    destructive = {tool["name"] for tool in tools if tool["annotations"]["destructiveHint"]}
    assert destructive == {"hermit_update", "hermit_forget"}


def test_ignored_arguments_are_named_whatever_the_outcome(user):
    saved = user.tool("hermit_remember", project="shop", text="Use pnpm", type="decision", pin=True, tags=[])
    memory_id = exported(user)[0]["id"]
    renamed = user.tool("hermit_update", id=memory_id, new_text="Use npm", model="m")
    refused = user.tool("hermit_update", id=memory_id, new_text="Use npm")

    assert "Ignored unknown arguments: pin, tags, type." in saved.text
    assert "only the model's name" in renamed.text and "arguments: new_text." in renamed.text
    assert refused.is_error and "arguments: new_text." in refused.text


@pytest.mark.parametrize("blank", ["", " ", "null", "NULL", "none", None])
def test_blank_optional_arguments_are_absent(user, blank):
    memory = save(user, "Use pnpm", paths="src/**")
    blanks = dict.fromkeys(("text", "kind", "expires", "paths"), blank)
    reply = user.tool("hermit_update", id=memory["id"], pinned=True, version=0, **blanks)

    assert "(pinned)" in reply.text and "only in src/**" in reply.text and texts(user) == ["Use pnpm"]
    assert "pnpm" in user.tool("hermit_recall", query="pnpm", project=blank, limit=0, since=blank).text


@pytest.mark.parametrize("name", ["dry_run", "dryRun", "dry-run"])
def test_an_import_can_be_a_dry_run(user, name):
    text = "- Never push to main\n\nRun the checks:\n\n```sh\nmake check\n```"
    reply = user.tool("hermit_import", project="shop", text=text, **{name: True} | {"DryRun": None}).text

    assert "nothing was saved" in reply and "- Never push to main" in reply and "commands=true" in reply
    assert (texts(user), user.credit()) == ([], 49.99)
    user.tool("hermit_import", project="shop", text=text, commands=True)
    assert "make check" in texts(user)[1]


def test_saving_again_says_what_changed(user):
    save(user, "Use pnpm", kind="decision", pinned=True)
    reply = user.tool("hermit_remember", project="shop", text="Use pnpm", kind="fact", pinned=False)

    assert "kind fact, was decision; unpinned" in reply.text


def test_paths_are_set_and_cleared(user):
    user.tool("hermit_remember", project="shop", text="No network", paths="tests/**, ./*.{ts,tsx}")
    (memory,) = exported(user)

    assert memory["paths"] == ["tests/**", "*.{ts,tsx}"]
    assert "applies everywhere" in user.tool("hermit_update", id=memory["id"], paths="*").text


def test_recall_takes_an_id_no_query_or_a_time(hermit, user):
    old = save(user, "We decided on Heroku", kind="decision")
    hermit.clock.advance(days=300)
    save(user, "Queues are on SQS", kind="decision")

    def recalled(**given):
        return user.tool("hermit_recall", project="shop", **given).text

    assert recalled(query=f"[{old['id']}]").startswith(f"[{old['id']}] We decided")
    assert recalled() == recalled(query="*") and recalled().index("SQS") < recalled().index("Heroku")
    since = recalled(query="what did we decide last week").partition('since="')[2][:10]
    assert "SQS" in recalled(since=since) and "Heroku" not in recalled(since=since)


def test_the_tool_also_searches_the_profile_and_the_route_does_not(user):
    save(user, "Tabs in Makefiles")
    save(user, "Prefers tabs to spaces", "@me")

    assert "in @me" in user.tool("hermit_recall", project="shop", query="tabs").text
    assert len(user.api.get("/projects/shop/memories", params={"q": "tabs"}).json()["memories"]) == 1


@pytest.mark.model
def test_the_agent_is_told_when_matches_are_only_weak(user):
    save(user, "Deploy on push to main")
    save(user, "Invoices are stored in cents")

    assert "weak" not in user.tool("hermit_recall", query="deploy on push").text.splitlines()[0]
    assert user.tool("hermit_recall", query="which cloud region do we deploy the workers in").text.startswith(
        "Only weak"
    )


@pytest.mark.parametrize("paths", ['["src/**", "app/[id]/**"]', "['src/**','app/[id]/**']"])
def test_paths_may_be_a_list_written_as_text(user, paths):
    user.tool("hermit_remember", project="shop", text="No network", paths=paths)

    assert exported(user)[0]["paths"] == ["src/**", "app/[id]/**"]


def test_an_id_of_digits_may_arrive_as_a_number(user, monkeypatch):
    monkeypatch.setattr("hermit.memories.writing.planning.new_memory_id", lambda: "12345678")
    save(user, "Use pnpm")

    assert "Use pnpm" in user.tool("hermit_recall", query=12345678).text
    assert not user.tool("hermit_remember", project="shop", text="Use npm", replaces=12345678).is_error
    assert user.tool("hermit_forget", id=12345678).text.startswith("Forgot")


def test_recall_finds_ids_among_words_and_takes_a_time_in_words(hermit, user):
    old = save(user, "We decided on Heroku")
    hermit.clock.advance(days=300)
    new = save(user, "Queues are on SQS")

    assert user.tool("hermit_recall", query=f"memory id:{old['id']}").text.startswith(f"[{old['id']}]")
    assert len(user.tool("hermit_recall", query=f"{old['id']}, {new['id']}").text.split("] ")) == 3
    assert "Heroku" not in (lately := user.tool("hermit_recall", since="last week").text) and "SQS" in lately


def test_null_as_a_query_is_searched_for_and_otherwise_absent(user):
    save(user, "Queues are on SQS")
    assert "SQS" in user.tool("hermit_recall", query="null").text.splitlines()[0]

    save(user, "The column may be null")
    save(user, "Deploy on Fridays")
    assert "may be null" in user.tool("hermit_recall", query="null").text.splitlines()[0]


def test_the_profile_answers_in_a_project_that_does_not_exist_yet(user):
    save(user, "Prefers tabs to spaces", "@me")
    found, missed = (user.tool("hermit_recall", project="shop", query=each) for each in ("tabs", "billing"))

    assert found.text.startswith("No project named shop yet.") and "Prefers tabs" in found.text
    assert missed == ("No project named shop yet.", True) and user.credit() == 49.94


def test_a_handoff_says_what_it_cannot_take(user):
    plain = user.tool("hermit_remember", project="shop", text="Half done", handoff=True)
    pinned = user.tool("hermit_update", id=exported(user)[0]["id"], pinned=True)

    assert "takes no pin" in pinned.text and "takes no pin" not in plain.text


@pytest.mark.settings(metering=False)
def test_without_metering_an_import_names_no_price(user):
    assert "credit" not in user.tool("hermit_import", project="shop", text="- Never push to main").text
