"""A small project to deliver from, and the two routes that hooks use."""

from tests.support.memories import path
from tests.support.teams import create_team, join

API = "acme/api"
RULES_FILE = """\
## Commands
- Run the tests with `pnpm test`

```sh
# Fix what can be fixed
pnpm lint --fix

# Check the types
pnpm typecheck
```

## Never
- Force-push to main
- Edit a merged migration

## Money and tax conventions
- Prices must go through `src/money.ts`
- Always round half to even

## Folder layout
- `web`: Holds the screens
- `jobs`: Holds the nightly invoice exports
- `mail`: Holds the letter templates
"""


def learn(user, text, project="shop"):
    body = {"text": text, "filename": "AGENTS.md", "commands": True}
    user.api.post(path(project, "/import"), json=body).raise_for_status()


def notes(count):
    """Ordinary saves, none of them a rule."""
    kinds = ("fact", "decision", "lesson")
    return [{"text": f"The warehouse shelf {n} is painted grey", "kind": kinds[n % 3]} for n in range(count)]


def two_members(hermit):
    owner, member = (hermit.user(name, scope="admin") for name in ("owner", "member"))
    return owner, join(owner, member, create_team(owner))


def start(user, project="shop", **body):
    return user.api.post(path(project, "/context"), json=body).raise_for_status().json()


def relevant(user, project="shop", **body):
    return user.api.post(path(project, "/relevant"), json=body).raise_for_status().json()
