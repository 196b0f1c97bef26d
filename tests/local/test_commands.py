"""`hermit admin` and `hermit invoke` with no server running, and what `hermit serve` refuses."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from solders.keypair import Keypair

from hermit_local import http_listener
from hermit_local.folder import Folder
from hermit_local.gateway import Gateway, Request
from hermit_local.template import read_template
from tests.support.hermit import Instance
from tests.support.teams import create_team, join

EVENTS = Path(__file__).parents[2] / "events"


@pytest.fixture
def get(run):
    def reply(path, key, *options):
        request = Request("GET", f"/api/v1{path}", [("authorization", "Bearer $HERMIT_KEY")])
        event = json.dumps(Gateway(read_template().routes, lambda: 0).event_for(request))
        invoked = run("invoke", "rest", "-e", "-", *options, input=event, HERMIT_KEY=key)
        return json.loads(json.loads(invoked.stdout)["body"])

    return reply


def test_a_key_is_alone_on_stdout_and_a_second_opens_the_same_account(run, get):
    first, second = run("admin", "key", "Demo").stdout, run("admin", "key", "demo", "--scope", "read").stdout
    assert re.fullmatch(r"hmt_key_\w+\n", first) and first != second
    assert get("/me", first)["account"] == get("/me", second)["account"]
    saved = run("invoke", "rest", "-e", EVENTS / "rest.json", HERMIT_KEY=second)
    assert json.loads(saved.stdout)["statusCode"] == 403


def test_credit_is_granted_by_name_wallet_or_id(run, get):
    wallet = str(Keypair().pubkey())
    key = run("admin", "key", "demo", "--wallet", wallet).stdout
    for name in ("demo", wallet, get("/me", key)["account"]["id"]):
        assert run("admin", "grant", name, "0.25").exit_code == 0
    assert get("/me", key)["credit"]["total"] == 50.75


def test_a_taken_wallet_leaves_no_account_behind(run, refusal):
    wallet = str(Keypair().pubkey())
    run("admin", "key", "demo", "--wallet", wallet)
    assert "belongs to the account demo" in refusal("admin", "key", "second", "--wallet", wallet)
    assert "no account named second" in refusal("admin", "login", "second")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("admin", "key", "two\nlines"), "name is 1 to 64"),
        (("admin", "key", ""), "name is 1 to 64"),
        (("admin", "key", "second", "--wallet", "0x12"), "not a Solana address"),
        (("admin", "grant", "demo", "-5"), "number of credits"),
        (("admin", "grant", "demo", "0.001"), "two decimals"),
        (("admin", "grant", "demo", "0"), "more than 0"),
        (("admin", "grant", "github:1", "5"), "no account named github:1"),
        (("invoke", "nothing", "-e", EVENTS / "rest.json"), "Choose from mcp, rest"),
        (("invoke", "rest", "-e", __file__), "is not JSON"),
    ],
)
def test_bad_input_gets_one_line_with_its_cause(run, refusal, arguments, cause):
    run("admin", "key", "demo")
    assert cause in refusal(*arguments)


def test_refusals_come_before_a_folder_is_made(refusal, data):
    assert "no Hermit data" in refusal("admin", "login", "demo")
    assert "HERMIT_RATE_LIMIT" in refusal("serve", "--port", 0, HERMIT_RATE_LIMIT="fast")
    with http_listener.bind(0) as taken:
        assert "already in use" in refusal("serve", "--port", taken.getsockname()[1])
    assert not data.exists()


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "is missing"), ("abc", "is damaged"), ("00" * 32, "is not the key")]
)
def test_a_folder_without_its_root_key_is_left_as_it_is(run, refusal, get, data, content, cause):
    key, root = run("admin", "key", "demo").stdout, data / "root.key"
    original = root.read_bytes()
    root.unlink()
    if content:
        root.write_text(content)
    assert cause in refusal("serve", "--port", 0)
    root.write_bytes(original)
    assert get("/me", key)["account"]["login"] == "demo"
    assert root.stat().st_mode & 0o777 == 0o600


def test_a_newer_or_damaged_database_is_refused(run, refusal, data):
    run("admin", "key", "demo")
    with closing(sqlite3.connect(data / "hermit.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "newer Hermit" in refusal("serve", "--port", 0)
    (data / "hermit.db").write_text("not a database " * 100)
    assert "not a database" in refusal("admin", "key", "demo")


def test_a_backup_restores_into_a_new_folder_only(run, refusal, get, tmp_path):
    key, archive, new = run("admin", "key", "demo").stdout, tmp_path / "backup.zip", tmp_path / "new"
    run("invoke", "rest", "-e", EVENTS / "rest.json", HERMIT_KEY=key)
    run("admin", "backup", archive)
    assert archive.stat().st_mode & 0o777 == 0o600
    assert "already exists" in refusal("admin", "backup", archive)
    assert "already holds" in refusal("admin", "restore", archive)
    (tmp_path / "cut.zip").write_bytes(archive.read_bytes()[:-100])
    assert "is damaged" in refusal("admin", "restore", tmp_path / "cut.zip", "--data", new)
    run("admin", "restore", archive, "--data", new)
    [memory] = get("/projects/acme/api/memories", key, "--data", new)["memories"]
    assert memory["text"] == "Use pnpm, not npm."


@pytest.mark.parametrize("function", read_template().functions)
def test_every_function_answers_its_event(run, function):
    key = run("admin", "key", "demo").stdout
    invoked = run("invoke", function, "-e", EVENTS / f"{function}.json", HERMIT_KEY=key)
    assert invoked.exit_code == 0, invoked.output
    reply = json.loads(invoked.stdout)
    # The burn in the example was never claimed.
    assert reply.get("statusCode", 200) in ((404,) if function == "burns" else (200, 201))
    assert not reply.get("batchItemFailures")


def test_without_the_local_extra_help_works_and_serve_says_what_to_install():
    def run_without_server_packages(argument):
        hide = "import sys; sys.modules.update(dict.fromkeys(['boto3', 'botocore', 'pydantic', 'uvicorn']))"
        program = f"{hide}; from hermit_cli.main import main; main()"
        return subprocess.run([sys.executable, "-c", program, argument], capture_output=True, text=True)

    assert "serve" in run_without_server_packages("--help").stdout
    assert 'pip install ".[local]"' in run_without_server_packages("serve").stderr


def test_an_operator_gives_a_team_whose_only_owner_is_disabled_another(run, refusal, data):
    with Folder(data).opened() as stack:
        owner, member = (Instance(stack, stack.runtime).user(name, "admin") for name in ("owner", "member"))
        join(owner, member, create_team(owner))
    run("admin", "disable", "owner")
    assert "in no team of that name" in refusal("admin", "promote", "member", "labs")
    assert run("admin", "promote", "member", "Acme").exit_code == 0
    with Folder(data).opened() as stack:
        assert member.on(Instance(stack, stack.runtime)).api.post("/teams/acme/payer/accept").is_success
