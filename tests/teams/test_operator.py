"""`hermit admin` for a company: accounts, leavers and keys, on a data folder and on a stack."""

import hashlib
import json
import re
import shutil
from contextlib import ExitStack
from dataclasses import replace

import httpx
import pytest
from click.testing import CliRunner

from hermit.admin.operator import make_signin_link
from hermit.errors import InvalidRequest
from hermit_cli.main import main
from hermit_local import http_listener
from hermit_local.aws_endpoint import SETTINGS_FILE, exposed
from hermit_local.folder import DATABASE
from tests.compatibility.release import RELEASES, write_root_key
from tests.support.aws import use_aws_at
from tests.support.github import GitHub
from tests.support.loopback import Loopback
from tests.support.memories import save, texts
from tests.support.oauth import App, account_of, is_signed_in, signed_in, text_of
from tests.support.teams import accept, invite, set_role
from tests.support.wallet import Wallet


class CloudFormation(Loopback):
    def __init__(self, settings):
        self.outputs = {
            "Url": settings.url,
            "TableName": settings.table,
            "RootKeyArn": settings.kms_key,
            "FreeCredits": 50,
        }
        self.metering = "on"
        self.signed_as = None

    def answer(self, request):
        self.signed_as = re.search(
            r"Credential=(\w+)/\d+/([\w-]+)/", request.headers["authorization"]
        ).groups()
        outputs = "".join(
            f"<member><OutputKey>{name}</OutputKey><OutputValue>{value}</OutputValue></member>"
            for name, value in self.outputs.items()
        )
        metering = f"<ParameterKey>Metering</ParameterKey><ParameterValue>{self.metering}</ParameterValue>"
        stack = f"<Outputs>{outputs}</Outputs><Parameters><member>{metering}</member></Parameters>"
        result = f"<Stacks><member>{stack}</member></Stacks>"
        result = f"<DescribeStacksResult>{result}</DescribeStacksResult>"
        return httpx.Response(200, text=f"<DescribeStacksResponse>{result}</DescribeStacksResponse>")


@pytest.fixture
def cloud(hermit, tmp_path, monkeypatch):
    """The test's own table, behind AWS endpoints on loopback."""
    with ExitStack() as stack:
        stack.enter_context(exposed(hermit.stack, stack.enter_context(http_listener.bind(0)), tmp_path))
        address = json.loads((tmp_path / SETTINGS_FILE).read_text())["Parameters"]["AWS_ENDPOINT_URL"]
        use_aws_at(f"http://127.0.0.1:{address.rpartition(':')[2]}", monkeypatch)
        stacks = stack.enter_context(CloudFormation(hermit.runtime.settings))
        monkeypatch.setenv("AWS_ENDPOINT_URL_CLOUDFORMATION", stacks.url)
        yield stacks


def run(*arguments):
    return CliRunner().invoke(main, ["admin", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def admin(cloud):
    return lambda *arguments: run(*arguments, "--stack", "hermit")


def test_users_are_listed_with_their_usage(admin, owner, member):
    save(member, "A fact", "acme/api")
    save(member, "Mine", "blog")
    admin("disable", "member")
    assert [line.split() for line in admin("users").stdout.splitlines()[1:]] == [
        ["member", member.id, "operator", "1", "0", "1", "0", "1", "49.95", "disabled", "acme"],
        ["owner", owner.id, "operator", "0", "0", "1", "0", "0", "49.95", "active", "acme*"],
    ]


def test_accounts_of_release_1_are_listed_and_disabled_in_a_data_folder(tmp_path):
    write_root_key(data := tmp_path / "data")
    shutil.copy(RELEASES / "1.0.0" / DATABASE, data)
    assert run("disable", "Member", "--data", data).exit_code == 0
    users = {
        user["name"]: user for user in json.loads(run("users", "--json", "--data", data).stdout)["users"]
    }
    assert (users["member"]["disabled"], users["owner"]["disabled"], users["owner"]["paysFor"]) == (
        True,
        False,
        ["acme"],
    )
    assert "sample" in run("keys", "owner", "--data", data).stdout


def test_disabling_ends_every_way_in_and_enabling_restores_it(hermit, admin, owner, member):
    save(member, "A fact", "acme/api")
    set_role(owner, member, "owner")
    browser, app, token = signed_in(hermit, "member"), App.register(hermit), invite(member)["token"]
    tokens, link = app.connect(browser), make_signin_link(hermit.runtime, "member")
    late = hermit.user("late", "admin")

    def working():
        return [
            member.api.get("/me").is_success,
            member.rpc("tools/list").is_success,
            replace(member, key=tokens["access_token"]).api.get("/me").is_success,
            is_signed_in(browser),
            hermit.http().get(link).is_success,
            app.refresh(tokens["refresh_token"]).is_success,
            accept(late, token).is_success,
        ]

    assert member.id in admin("disable", "member").stdout
    assert working() == [False] * 7
    assert "disabled" in member.api.get("/me").json()["error"]["message"]
    assert all("is disabled" in admin(order, "member").stderr for order in ("key", "login"))
    assert texts(owner, "acme/api") == ["A fact"]
    admin("enable", "member")
    assert working() == [True] * 7


def test_people_who_signed_in_by_themselves_are_named_any_way_and_cannot_sign_in_again(hermit, admin):
    with GitHub() as github:
        hermit.configure(**github.settings)
        wallet = Wallet()
        for way, names in [(github, ["GitHub-User", "github:583231"]), (wallet, [wallet.address])]:
            way.sign_in(browser := hermit.http())
            for name in [*names, account_of(hermit, browser)["id"]]:
                assert admin("disable", name).exit_code == 0
                refused = way.sign_in(again := hermit.http())
                assert (
                    "disabled" in text_of(refused) and not is_signed_in(again) and not is_signed_in(browser)
                )
                admin("enable", name)
                assert is_signed_in(browser)
        github.user["id"] += 1
        github.sign_in(hermit.http())
    assert "More than one account" in admin("disable", "github-user").stderr
    assert "no account named nobody" in admin("disable", "nobody").stderr


def test_another_owner_takes_over_from_a_disabled_payer(admin, owner, member):
    set_role(owner, member, "owner")
    assert member.api.post("/teams/acme/payer/accept").status_code == 409
    assert "pays for team acme" in admin("disable", "owner").stdout
    member.api.post("/teams/acme/payer/accept").raise_for_status()
    assert member.api.get("/teams/acme").json()["payer"] == member.id


def test_without_metering_a_disabled_payer_is_called_the_main_owner(cloud, admin, owner):
    cloud.metering = "off"
    assert "It is the main owner of team acme" in admin("disable", "owner").stdout


def test_keys_are_listed_and_revoked_one_by_one_or_all(hermit, admin, owner):
    second = hermit.user("owner", "read")
    listed = json.loads(admin("keys", "owner", "--json").stdout)["keys"]
    assert [key["scope"] for key in listed] == ["read", "admin"] and listed[0]["id"] in admin(
        "keys", "owner"
    ).stdout
    hermit.user("other")
    assert "has no key with that id" in admin("revoke", "other", listed[0]["id"]).stderr
    assert admin("revoke", "owner").exit_code == 2

    admin("revoke", "owner", listed[0]["id"])
    assert [user.api.get("/me").status_code for user in (owner, second)] == [200, 401]
    assert admin("revoke", "owner", "--all").stdout == "Revoked 1 key of owner.\n"
    assert owner.api.get("/me").status_code == 401 and "no keys" in admin("keys", "owner").stdout


def test_the_region_and_the_profile_are_found_as_the_aws_command_line_finds_them(
    cloud, admin, tmp_path, monkeypatch
):
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    assert "--region or AWS_REGION" in admin("users").stderr

    session = "arn:aws:iam::000000000000:user/operator"
    (tmp_path / "config").write_text(f"[profile work]\nlogin_session = {session}\nregion = ap-south-1\n")
    keys = {
        "accessKeyId": "FROMLOGIN",
        "secretAccessKey": "test",
        "sessionToken": "test",
        "accountId": "0" * 12,
    }
    login = dict.fromkeys(("refreshToken", "dpopKey", "clientId"), "test")
    login["accessToken"] = keys | {"expiresAt": "2999-01-01T00:00:00Z"}
    (tmp_path / f"{hashlib.sha256(session.encode()).hexdigest()}.json").write_text(json.dumps(login))
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_LOGIN_CACHE_DIRECTORY", str(tmp_path))

    def signed_as(*options):
        assert admin("users", *options).exit_code == 0
        return cloud.signed_as

    assert signed_as("--profile", "work") == ("FROMLOGIN", "ap-south-1")
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    assert signed_as() == ("test", "eu-west-1")
    assert signed_as("--region", "us-west-2") == ("test", "us-west-2")
    assert "could not be found" in admin("users", "--profile", "nobody").stderr
    assert "go with --stack" in run("users", "--region", "eu-west-1", "--data", tmp_path).stderr


def test_a_program_is_told_when_metering_is_off(hermit, user):
    assert "metering" not in user.api.get("/me").json()
    hermit.configure(metering=False)
    assert user.api.get("/me").json()["metering"] is False


def test_a_link_for_an_id_is_refused_without_denying_the_account(hermit, user):
    with pytest.raises(InvalidRequest, match="name that an operator gave"):
        make_signin_link(hermit.runtime, user.id)
