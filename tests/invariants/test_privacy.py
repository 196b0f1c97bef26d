"""Nothing readable is stored or logged, and one account learns nothing of another's."""

import hashlib
from random import Random

import pytest

from hermit.encryption import Keyring, KmsRootKey
from hermit.storage.actions import Put
from hermit.storage.items import FORMAT_VERSION, key_of
from tests.support.faults import Fault
from tests.support.memories import context, error_of, exported, fill, post, save, texts
from tests.support.secrets import make

SHA = "3f786850e387550fdab836ed7e6dc881de23001b"


@pytest.mark.model
def test_the_table_holds_no_text_file_name_vector_or_key(hermit, user, model):
    memory = save(user, "Marmalade is the codename", model="quince-model")
    user.api.patch(f"/memories/{memory['id']}", json={"text": "Chutney is the codename"})
    user.api.post("/projects/shop/import", json={"text": "- Pickles are sour", "filename": "gherkin.md"})
    user.api.post(
        "/projects/shop/memories", json={"text": "Relish"}, headers={"Idempotency-Key": "piccalilli"}
    )

    values = [value for item in hermit.items() for value in item.values()]
    stored = b" ".join(value if isinstance(value, bytes) else str(value).encode() for value in values)
    digest = hashlib.sha256(b"Relish").hexdigest()
    for plain in (
        "Marmalade",
        "Chutney",
        "Pickles",
        "gherkin",
        "quince",
        "piccalilli",
        user.key,
        digest[:32],
    ):
        assert plain.encode() not in stored
    assert model.embed(["Relish"])[0][:16] not in stored
    assert {item["v"] for item in hermit.items()} == {FORMAT_VERSION}


def test_a_row_copied_under_another_id_does_not_open(hermit, user):
    save(user, "First")
    save(user, "Second")
    first, second = (item for item in hermit.items() if item["SK"].startswith("MEMORY#"))
    hermit.runtime.table.commit([Put(key_of(second), {"body": first["body"]})])

    assert user.on(hermit.instance()).api.get("/projects/shop/context").json()["total"] == 1


def test_one_kms_call_opens_all_of_an_accounts_projects(hermit):
    key_id = hermit.runtime.client("kms").create_key()["KeyMetadata"]["KeyId"]
    cold = hermit.instance()
    for instance in (hermit, cold):
        instance.runtime.keyring = Keyring(KmsRootKey(lambda: hermit.runtime.client("kms"), key_id))
    user = hermit.user("demo")
    save(user, "A", "shop")
    save(user, "B", "blog")

    hermit.faults.fail(Fault.DENIED, service="kms")
    assert error_of(user.on(cold).api.get("/projects/shop/context")) == (503, "unavailable")
    with hermit.faults.recording("kms") as requests:
        assert texts(user.on(cold), "shop") + texts(user.on(cold), "blog") == ["A", "B"]
    assert [request.parameters["EncryptionContext"] for request in requests] == [
        {"owner": f"ACCOUNT#{user.id}"}
    ]


def test_a_credential_is_redacted_on_every_path_that_writes(hermit, user):
    password = "madeUp" + "123"
    line = f"export DB_PASSWORD={password} at {SHA}"
    token = make("github", Random(1))

    assert "[redacted]" in user.tool("hermit_remember", project="shop", text=f"A {line}", model=token).text
    edited = user.api.patch(f"/memories/{save(user, 'To edit')['id']}", json={"text": f"B {line}"})
    imported = user.api.post(
        "/projects/shop/import",
        json={"text": f"- C {line}\n## {line}\n- Under a heading", "filename": f"DB_PASSWORD={password}.md"},
    )
    fill(user, [{"text": f"D {line}", "source": token}])
    refused = post(user, "In a project named by a secret", token)

    assert edited.json()["redacted"] and imported.json()["counts"]["redacted"] == 2
    assert refused.status_code == 400
    shown = (
        str(exported(user))
        + imported.text
        + refused.text
        + context(user, token)["text"]
        + str(hermit.items())
    )
    assert password not in shown and token not in shown
    assert sum(SHA in text for text in texts(user)) >= 4


def test_another_accounts_memory_is_no_different_from_one_that_never_existed(hermit, user):
    def probe(prober, project, memory_id):
        answers = [
            prober.api.get(f"/projects/{project}/context"),
            prober.api.get(f"/projects/{project}/memories"),
            prober.api.get(f"/projects/{project}/export"),
            prober.api.delete(f"/projects/{project}"),
            prober.api.get("/memories", params={"q": "codename"}),
            prober.api.get(f"/memories/{memory_id}/history"),
            prober.api.patch(f"/memories/{memory_id}", json={"pinned": True}),
            prober.api.delete(f"/memories/{memory_id}"),
            post(prober, "Mine", "own", replaces=memory_id),
        ]
        return [
            (answer.status_code, answer.text.replace(memory_id, "").replace(project, ""))
            for answer in answers
        ]

    theirs, stranger = save(user, "The codename", "shop"), hermit.user("stranger")

    assert probe(stranger, "shop", theirs["id"]) == probe(stranger, "void", "0123abcd")
    assert exported(user) == [theirs]


def test_a_killed_server_keeps_every_memory_and_writes_none_in_the_clear(served):
    user = served.start().first_user()
    token = make("github", Random(2))
    kept = [save(user, f"Marmalade {number} {token}")["id"] for number in range(5)]
    user.api.post("/projects/shop/import", json={"text": "- Chutney is sour", "filename": "gherkin.md"})
    user.tool("hermit_recall", query="piccalilli")
    user.api.get("/projects/shop/memories", params={"q": "piccalilli"})
    user.http().post(
        "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": ["Marmalade"]}
    )
    second = served.user("second")

    served.restart()

    assert [memory["id"] for memory in exported(user)][:5] == kept
    assert user.credit() == 49.68
    on_disk = b"".join(file.read_bytes() for file in served.data.rglob("*") if file.is_file())
    for plain in ("Marmalade", "Chutney", "gherkin", "piccalilli", token, second.key):
        assert plain.encode() not in on_disk and plain not in served.output
    assert user.key.encode() not in on_disk
