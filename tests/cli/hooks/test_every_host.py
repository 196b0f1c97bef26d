"""One table of events, in each host's own format, gets the same decisions."""

import pytest

from hermit_cli.hosts import host_names
from tests.support import work
from tests.support.agents import remember
from tests.support.hooks import HOSTS, Agent

ERROR = "Error: the schema lock is held"
STANDING, LOCK_RULE = "Never push to main", "Lock files are written by the package manager alone"
MEMORIES = (STANDING, work.RULE, work.SCOPED_RULE, work.FIX, LOCK_RULE)
# What happens, the memories that it brings, and whether it may make a request.
TABLE = [
    (lambda agent: agent.prompt(work.PROMPT), [work.RULE], True),
    (lambda agent: agent.prompt(work.PROMPT), [], True),
    (lambda agent: agent.prompt("/clear"), [], False),
    (lambda agent: agent.read("README.md"), [], False),
    (lambda agent: agent.run("ls", "a.txt"), [], False),
    (lambda agent: agent.read(work.FILE), [work.SCOPED_RULE], True),
    (lambda agent: agent.edit(work.FILE), [], False),
    (lambda agent: agent.edit("web/app.lock"), [LOCK_RULE], True),
    (lambda agent: agent.run(work.COMMAND, ERROR, fails=True), [work.FIX], True),
    (lambda agent: agent.run(work.COMMAND, ERROR, fails=True), [], False),
    (lambda agent: agent.compact(), [STANDING, work.RULE, work.FIX], True),
    (lambda agent: agent.run(f"wc -l {work.FILE}"), [work.SCOPED_RULE], True),
]


def test_the_table_covers_every_host():
    assert sorted(HOSTS) == host_names()


@pytest.mark.parametrize("name", HOSTS)
def test_the_same_events_get_the_same_decisions(host, demo, sent, name):
    remember(demo, "acme/api", LOCK_RULE, paths=["*.lock"])
    agent = host(name)
    assert [text for text in MEMORIES if text in agent.opening] == [STANDING]
    remember(demo, "acme/api", work.RULE)
    remember(demo, "acme/api", work.FIX, kind="lesson")
    for step, (happen, memories, may_ask) in enumerate(TABLE):
        del sent[:]
        told = "".join(happen(agent))
        assert (step, [text for text in MEMORIES if text in told]) == (step, memories)
        assert (step, sent) == (step, []) or may_ask


@pytest.mark.parametrize("name", HOSTS)
def test_an_unknown_conversations_first_event_brings_the_context(host, repo, name):
    told = Agent(name, repo, "resumed").read(work.FILE).context
    assert told.count(STANDING) == told.count(work.SCOPED_RULE) == 1


def test_copilots_own_spelling_names_no_event(host, repo):
    agent = host("copilot")
    call = {
        "toolName": "view",
        "toolArgs": f'{{"path": "{work.FILE}"}}',
        "toolResult": {"textResultForLlm": ""},
    }
    agent.given = {"sessionId": "one", "cwd": str(repo)}
    told = agent.send(None, **call).context
    assert work.SCOPED_RULE in told and STANDING not in told


@pytest.mark.parametrize(
    ("name", "start", "later"),
    [
        ("claude", {"hook_event_name": "SubagentStart", "agent_id": "a"}, {"agent_id": "a"}),
        ("qwen", {"hook_event_name": "SubagentStart", "agent_id": "a"}, {"agent_id": "a"}),
        ("cursor", {"hook_event_name": "subagentStart", "subagent_id": "a"}, {"conversation_id": "a"}),
        ("copilot", {"hook_event_name": None, "agentName": "task", "agent_id": "a"}, {"session_id": "a"}),
    ],
)
def test_a_subagent_has_a_conversation_of_its_own(host, name, start, later):
    agent = host(name)
    opening, parent = agent.send(start.pop("hook_event_name"), **start).context, dict(agent.given)
    agent.given |= later
    told = opening + agent.read(work.FILE).context
    assert told.count(STANDING) == told.count(work.SCOPED_RULE) == 1
    agent.given = parent
    assert STANDING not in (told := agent.read(work.FILE).context) and work.SCOPED_RULE in told


def test_a_rule_that_geminis_subagent_got_still_reaches_the_parent(host):
    gemini = host("gemini")
    gemini("BeforeTool", tool_name="codebase_investigator")
    assert work.SCOPED_RULE in gemini.read(work.FILE).context
    gemini("AfterTool", tool_name="codebase_investigator")
    assert work.SCOPED_RULE in (told := gemini.read(work.FILE).context) and STANDING not in told
