"""A real `sam deploy` to ministack with IAM enforced, and a user's whole journey through its gateway."""

import json
import subprocess
from contextlib import ExitStack, closing
from secrets import token_hex

import httpx
import pytest
from solders.keypair import Keypair

from hermit import runtime
from hermit.storage import keys
from hermit.storage.actions import Put, Update
from hermit.storage.table import Table
from hermit.times import month_of, start_of_month, system_clock
from hermit_cli.operator.doctor_checks import check_up
from tests.deploy.tools import ROOT, environment, eventually, ministack
from tests.support.aws import use_aws_at
from tests.support.served import HERMIT
from tests.support.solana import Solana
from tests.support.users import User

STACK = "hermit"
CONNECTIONS = ExitStack()


def aws_client(service):
    return CONNECTIONS.enter_context(closing(runtime.aws_client(service)))


class Deployment(httpx.HTTPTransport):
    """The gateway's host name resolves nowhere, so this connects to loopback and sends it as Host."""

    def __init__(self, endpoint, scratch, chain):
        super().__init__(verify=False)
        self.endpoint, self.scratch, self.chain = endpoint, scratch, chain
        stacks = aws_client("cloudformation")
        [stack] = stacks.describe_stacks(StackName=STACK)["Stacks"]
        self.outputs = {output["OutputKey"]: output["OutputValue"] for output in stack["Outputs"]}
        self.url = self.outputs["Url"]
        self.table = Table(aws_client("dynamodb"), self.outputs["TableName"])

    def handle_request(self, request):
        url = request.url.copy_with(scheme="http", host="127.0.0.1")
        sent = httpx.Request(request.method, url, headers=request.headers, content=request.read())
        return super().handle_request(sent)

    def http(self, path="", headers=None):
        return httpx.Client(base_url=self.url + path, headers=headers, transport=self, trust_env=False)

    def admin(self, *arguments, stack=STACK):
        command, variables = (
            [*HERMIT, "admin", *arguments, "--stack", stack],
            environment(self.endpoint, self.scratch),
        )
        return subprocess.run(command, env=variables, capture_output=True, text=True)

    def user(self, name, *options):
        made = self.admin("key", name, *options)
        assert made.returncode == 0, made.stderr
        me = self.http(headers={"Authorization": f"Bearer {made.stdout.strip()}"}).get("/api/v1/me")
        assert me.status_code == 200, me.text
        return User(name, me.json()["account"]["id"], made.stdout.strip(), self)

    def resource(self, name):
        detail = aws_client("cloudformation").describe_stack_resource(StackName=STACK, LogicalResourceId=name)
        return detail["StackResourceDetail"]["PhysicalResourceId"]

    def function(self, name):
        return aws_client("lambda").get_function_configuration(FunctionName=self.resource(name))


@pytest.fixture(scope="module")
def deployed(sam, built_for_host, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("ministack")
    with (
        ministack(scratch) as endpoint,
        Solana(finalizes=True) as chain,
        pytest.MonkeyPatch.context() as patch,
        CONNECTIONS,
    ):
        use_aws_at(endpoint, patch)
        aws_client("secretsmanager").create_secret(Name="hermit/solana", SecretString=chain.url)
        aws_client("s3").create_bucket(Bucket="artifacts")
        parameters = f"Mint={chain.token.mint}", "SolanaRpcUrlSecretName=hermit/solana", "FreeCredits=20"
        sam.deploy(built_for_host, endpoint, *parameters)
        yield CONNECTIONS.enter_context(Deployment(endpoint, scratch, chain))


def test_a_key_remembers_recalls_and_imports(deployed):
    demo = deployed.user("demo")
    assert deployed.admin("grant", "demo", "5").returncode == 0
    assert demo.credit() == 25
    assert not demo.tool("hermit_remember", project="acme/api", text="Deploys go out on Tuesdays").is_error
    rules = json.loads(json.loads((ROOT / "events/importer.json").read_text())["body"])
    assert demo.api.post("/projects/acme%2Fapi/import", json=rules).json()["saved"] == 2
    assert "Tuesdays" in demo.tool("hermit_recall", query="deploy").text
    assert len(demo.api.get("/projects/acme%2Fapi/memories").json()["memories"]) == 3
    link = deployed.admin("login", "demo").stdout.strip()
    assert deployed.http().get(link).status_code == 200


def test_a_deleted_project_is_purged_through_the_chore_queue(deployed):
    def rows():
        items = aws_client("dynamodb").scan(TableName=deployed.outputs["TableName"])["Items"]
        return [item for item in items if saved["id"] in item["SK"]["S"]]

    second = deployed.user("second")
    saved = second.api.post("/projects/scratch/memories", json={"text": "Soon gone"}).json()["memory"]
    assert rows()
    assert second.api.delete("/projects/scratch").status_code == 204
    eventually(lambda: not rows())


def test_a_burn_is_credited_through_the_burn_queue(deployed):
    wallet, chain = Keypair(), deployed.chain
    cy = deployed.user("cy", "--wallet", str(wallet.pubkey()))
    signature = chain.run([chain.token.burn(chain.give(wallet.pubkey(), 100), wallet.pubkey(), 30)], wallet)
    assert cy.api.post("/credit/burns", json={"signature": signature}).status_code == 202
    eventually(lambda: cy.api.get(f"/credit/burns/{signature}").json()["status"] == "credited")
    assert cy.credit() == 50


def test_the_reset_restores_last_months_allowance(deployed):
    dee, last_month = deployed.user("dee"), month_of(start_of_month(system_clock()) - 1)
    dee.api.post("/projects/api/memories", json={"text": "Use pnpm"}).raise_for_status()
    # The functions' clock cannot be moved, so the account is moved back a month.
    backdate = Update(keys.credit(dee.id), "SET #month = :month", values={"month": last_month})
    deployed.table.commit([backdate, Put(keys.active_account(last_month, dee.id), {})])
    reply = aws_client("lambda").invoke(
        FunctionName=deployed.resource("MonthlyResetFunction"),
        Payload=(ROOT / "events/monthly_reset.json").read_bytes(),
    )
    assert json.load(reply["Payload"]) == {"month": last_month, "accounts": 1}
    assert deployed.table.get(keys.credit(dee.id))["balance"] == 2000


def test_the_doctor_finds_only_what_the_emulator_lacks(deployed):
    findings = check_up(deployed.http(), deployed.user("eve").key)
    # Its events have no `cookies` array, and it does not mount layers at /opt, where the model is.
    lacking = {"cookies pass both ways", "recall works by meaning"}
    assert [finding for finding in findings if finding.verdict != "ok" and finding.check not in lacking] == []


def test_a_secret_reaches_only_the_functions_that_use_it(deployed):
    def node_of(function):
        return deployed.function(function)["Environment"]["Variables"]["HERMIT_SOLANA_RPC_URL"]

    assert (node_of("BurnVerifierFunction"), node_of("WebFunction")) == (deployed.chain.url, "withheld")


def test_a_stack_that_does_not_exist_gets_one_line(deployed):
    [line] = deployed.admin("key", "demo", stack="elsewhere").stderr.splitlines()
    assert "elsewhere" in line


def test_a_role_that_loses_its_policy_is_refused(deployed):
    """Without this, the tests above would pass just as well if the emulator ignored IAM."""
    role, policy = deployed.resource("ImporterRole"), deployed.resource("UseTableAndLogs")
    fay, preview = deployed.user("fay"), {"text": "- Run the linter first.", "dryRun": True}
    assert fay.api.post("/projects/api/import", json=preview).status_code == 200
    aws_client("iam").detach_role_policy(RoleName=role, PolicyArn=policy)
    try:
        assert fay.api.post("/projects/api/import", json=preview).status_code == 500
    finally:
        aws_client("iam").attach_role_policy(RoleName=role, PolicyArn=policy)


def test_an_update_adds_a_domain_and_github_and_keeps_the_accounts(deployed, sam, built_for_host):
    domain = "hermit.example"
    certificate = aws_client("acm").request_certificate(DomainName=domain)["CertificateArn"]
    zone = aws_client("route53").create_hosted_zone(Name=domain, CallerReference="test")["HostedZone"]["Id"]
    aws_client("secretsmanager").create_secret(Name="hermit/github", SecretString=(secret := token_hex()))
    assert deployed.admin("key", "gil").returncode == 0
    sam.deploy(
        built_for_host,
        deployed.endpoint,
        *(f"DomainName={domain}", f"CertificateArn={certificate}", f"HostedZoneId={zone.rpartition('/')[2]}"),
        *("GithubClientId=app", "GithubClientSecretName=hermit/github"),
    )
    assert deployed.admin("login", "gil").stdout.startswith(f"https://{domain}/auth/")
    settings = deployed.function("OauthFunction")["Environment"]["Variables"]
    assert (settings["HERMIT_URL"], settings["HERMIT_GITHUB_CLIENT_SECRET"]) == (f"https://{domain}", secret)
    records = aws_client("route53").list_resource_record_sets(HostedZoneId=zone)["ResourceRecordSets"]
    assert "A" in [record["Type"] for record in records]


def test_deleting_the_stack_keeps_the_table_and_the_key(deployed):
    stacks = aws_client("cloudformation")
    stacks.delete_stack(StackName=STACK)
    stacks.get_waiter("stack_delete_complete").wait(StackName=STACK, WaiterConfig={"Delay": 1})
    assert aws_client("dynamodb").scan(TableName=deployed.outputs["TableName"])["Items"]
    assert aws_client("kms").describe_key(KeyId=deployed.outputs["RootKeyArn"])["KeyMetadata"]["Enabled"]
