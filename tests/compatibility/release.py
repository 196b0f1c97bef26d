"""What a release promises to keep. `python -m tests.compatibility.release` records this one's, once."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path

import click

import hermit
from hermit.accounts.credentials import Credential
from hermit_cli.main import main
from hermit_local.database import Database
from hermit_local.folder import DATABASE, ROOT_KEY, Folder
from tests.support import teams
from tests.support.memories import bullets, exported, save
from tests.support.served import Served
from tests.support.users import User

RELEASES = Path(__file__).with_name("releases")
# The last of these was forgotten after its first sync.
SYNCED = ("Use pnpm for installs", "Indent by two spaces", "Amounts are whole cents")

# Derived rather than stored, so that nothing in the repository looks like a secret.
_MADE_UP = hashlib.sha256(b"Hermit's sample data folder").hexdigest()
OLD_KEY = f"hmt_key_{_MADE_UP[:43]}"


def write_root_key(data):
    data.mkdir(mode=0o700, exist_ok=True)
    (data / ROOT_KEY).write_text(_MADE_UP)


def commands(command=main, name="hermit"):
    """Every command, with its options and the number of arguments that it requires."""
    options = [
        flag for p in command.params if isinstance(p, click.Option) for flag in p.opts + p.secondary_opts
    ]
    found = {name: {"options": sorted(options), "required": sum(p.required for p in command.params)}}
    context = click.Context(command)
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= commands(command.get_command(context, child), f"{name} {child}")
    return found


def tools(user):
    return {tool["name"]: tool["inputSchema"] for tool in user.rpc("tools/list").json()["result"]["tools"]}


def readable(owner):
    """All that the sample account can read, less what changes with the date."""
    memories = {name: exported(owner, name) for name in ("@me", "shop", "store", "acme/api", "bulk")}
    edited = memories["store"][0]["id"]
    members = owner.api.get("/teams/acme").json()["members"]
    return (
        _readable_in_format_2(owner)
        | _readable_in_format_3(owner)
        | {
            "memories": memories,
            "history": owner.api.get(f"/memories/{edited}/history").json(),
            "projects": owner.api.get("/projects").json(),
            "teams": owner.api.get("/teams").json(),
            "members": sorted(member["role"] for member in members),
            "keys": sorted(key["name"] for key in owner.api.get("/keys").json()["keys"]),
            "account": (me := owner.api.get("/me").json())["account"],
            "burned": me["credit"]["burned"],
        }
    )


def sync(owner, *rules):
    body = {
        "text": "".join(f"- {rule}\n" for rule in rules),
        "filename": "web/AGENTS.md",
        "paths": ["web/**"],
    }
    return owner.api.post("/projects/synced/import", json=body | {"sync": True}).raise_for_status().json()


def _readable_in_format_2(owner):
    if owner.api.get("/projects/synced/export").status_code == 404:
        return {}
    routes = ("synced/sources", "acme/web/waiting", "acme/web/repositories")
    return {route: owner.api.get(f"/projects/{route}").raise_for_status().json() for route in routes} | {
        "synced": exported(owner, "synced"),
        "acme/@team": exported(owner, "acme/@team"),
    }


def _readable_in_format_3(owner):
    if owner.api.get("/projects/guarded/export").status_code == 404:
        return {}
    watched = owner.api.get("/projects/guarded/watchlist").raise_for_status().json()
    return {
        "guarded": exported(owner, "guarded"),
        "guards": sorted(guard for rule in watched["guards"] for guard in rule["guards"]),
        "suggested": owner.api.get("/projects/acme/api/waiting").raise_for_status().json(),
        "hosts": owner.api.get("/projects/acme/api/repositories").raise_for_status().json(),
        "linked": owner.api.get("/projects/fork~0123abcd/watchlist").json()["project"],
    }


def _populate_format_3(owner):
    save(owner, "Test before each commit", "guarded", guards=["run git commit before make test"])
    for branch in ("main", "refunds"):
        save(owner, f"The work on {branch} is half done", "guarded", handoff=True, branch=branch)
    files = [
        {"filename": "AGENTS.md", "text": "- Never force-push\n"},
        {"filename": "CONTRIBUTING.md", "text": "- Add a changelog entry\n", "onDemand": True},
    ]
    owner.api.post("/projects/guarded/sync", json={"files": files}).raise_for_status()
    owner.api.get("/projects/acme/api~code.example/context").raise_for_status()
    owner.api.post("/projects/fork~0123abcd/link", json={"to": "guarded"}).raise_for_status()


def _populate_format_2(owner, member):
    [*_, forgotten] = sync(owner, *SYNCED, "Deploy on Fridays")["ids"][: len(SYNCED)]
    owner.api.delete(f"/memories/{forgotten}").raise_for_status()
    sync(owner, *SYNCED)
    save(owner, "The checkout page is half done", "synced", handoff=True)
    save(owner, "Reviews take a day at most", "acme/@team")
    approved = save(owner, "Pages are rendered on the server", "acme/web")
    teams.add_name(owner, "acme/web", "acme-inc/site").raise_for_status()
    teams.switch(owner, needsApproval=True).raise_for_status()
    save(member, "Pages are rendered in the browser", "acme/web", replaces=approved["id"])
    save(member, "Icons come from one sprite", "acme/web")


def _populate(served):
    owner, member = served.user("owner", "admin", credits=7.25), served.user("member", "admin")
    first = save(owner, "Tests run on Jest", kind="decision", model="first-model", pinned=True)
    save(owner, "Tests run on Vitest", replaces=first["id"], model="second-model")
    save(owner, "发布前先清理缓存\nThen deploy 🚀", kind="procedure", expires="2099-01-01")
    save(owner, "JWT middleware guards /admin")
    save(owner, "Prefers short answers", "@me")
    owner.api.post("/projects/shop/rename", json={"name": "store"}).raise_for_status()
    owner.api.post(
        "/projects/bulk/import", json={"text": bullets(46), "filename": "AGENTS.md"}
    ).raise_for_status()
    owner.api.post("/teams", json={"name": "acme"}).raise_for_status()
    invite = owner.api.post("/teams/acme/invites", json={}).json()["invite"]
    member.api.post("/invites/accept", json={"token": invite["token"]}).raise_for_status()
    save(member, "The API is versioned", "acme/api")
    _populate_format_2(owner, member)
    _populate_format_3(owner)
    served.stop()
    with Folder(served.data).opened() as stack:
        credential = Credential("0" * 16, owner.id, "key", "sample", "admin", stack.clock())
        stack.runtime.table.commit([credential.stored(), credential.opened_by(OLD_KEY, None)])
    return User("owner", owner.id, OLD_KEY, served.start(model=True))


def record(folder):
    with tempfile.TemporaryDirectory() as scratch:
        served = Served(Path(scratch))
        write_root_key(served.data)
        Database(served.data / DATABASE).close()
        try:
            owner = _populate(served.start(model=True))
            openapi = owner.api.get("/openapi.json").json()
            parts = {
                "data": readable(owner),
                "tools": tools(owner),
                "openapi": openapi,
                "commands": commands(),
            }
            served.stop()
        finally:
            served.close()
        folder.mkdir(parents=True)
        shutil.copy(served.data / DATABASE, folder)
    for name, part in parts.items():
        (folder / f"{name}.json").write_text(json.dumps(part, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    record(RELEASES / hermit.__version__)
