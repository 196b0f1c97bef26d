"""Where each item lives. docs/architecture.md lists them with their access patterns."""

from hermit.storage.items import Key

CHORES = "CHORES"
CREDENTIALS = "CREDENTIAL#"
LEDGER = "LEDGER#"
MEMBERS = "MEMBER#"
INVITES = "INVITE#"
CLAIMS = "CLAIM#"
MEMORIES = "MEMORY#"
HISTORY = "HISTORY#"
ACTIVITY = "ACTIVITY#"
KEPT_PAIRS = "KEPT#"
ACTIVE_SHARDS = "0123456789abcdef"


def account_owner(account_id: str) -> str:
    """An owner of projects, account or team, is known by its partition."""
    return f"ACCOUNT#{account_id}"


def team_owner(slug: str) -> str:
    return f"TEAM#{slug}"


def team_slug(owner: str) -> str | None:
    return owner.removeprefix("TEAM#") if owner.startswith("TEAM#") else None


def profile(owner: str) -> Key:
    return Key(owner, "PROFILE")


def account(account_id: str) -> Key:
    return profile(account_owner(account_id))


def account_requests(account_id: str) -> Key:
    return Key(account_owner(account_id), "REQUESTS")


def identity(provider: str, subject: str) -> Key:
    return Key(f"IDENTITY#{provider}#{subject}", "IDENTITY")


def credential(account_id: str, credential_id: str) -> Key:
    return Key(account_owner(account_id), CREDENTIALS + credential_id)


def token(token_hash: str) -> Key:
    return Key(f"TOKEN#{token_hash}", "TOKEN")


def sealing_key() -> Key:
    return Key("SIGNIN", "KEY")


def used_nonce(nonce: str) -> Key:
    return Key(f"NONCE#{nonce}", "NONCE")


def throttle(action: str, bucket: int) -> Key:
    return Key(f"THROTTLE#{action}#{bucket}", "THROTTLE")


def credit(account_id: str) -> Key:
    return Key(account_owner(account_id), "CREDIT")


def ledger_entry(account_id: str, moment: int, subject: str) -> Key:
    return Key(account_owner(account_id), f"{LEDGER}{moment:020}#{subject}")


def active_accounts(month: str, shard: str) -> str:
    return f"ACTIVE#{month}#{shard}"


def active_account(month: str, account_id: str) -> Key:
    return Key(active_accounts(month, account_id[0]), account_id)


def team(slug: str) -> Key:
    return profile(team_owner(slug))


def member(slug: str, account_id: str) -> Key:
    return Key(team_owner(slug), MEMBERS + account_id)


def former_member(slug: str, account_id: str) -> Key:
    return Key(team_owner(slug), f"FORMER#{account_id}")


def invite(slug: str, invite_id: str) -> Key:
    return Key(team_owner(slug), INVITES + invite_id)


def invite_token(token_hash: str) -> Key:
    return Key(INVITES + token_hash, "POINTER")


def claim(account_id: str, signature: str) -> Key:
    return Key(account_owner(account_id), CLAIMS + signature)


def burn_watch(account_id: str) -> Key:
    return Key(account_owner(account_id), "BURNWATCH")


def burn(signature: str, wallet: str) -> Key:
    return Key(f"BURN#{signature}", wallet)


def account_remains(account_id: str) -> Key:
    return Key(account_owner(account_id), "REMAINS")


def allowance_mark(identity_hash: str) -> Key:
    return Key(f"ALLOWANCE#{identity_hash}", "MARK")


def project_name(owner: str, folded_name: str) -> Key:
    return Key(owner, f"NAME#{folded_name}")


def repository_name(slug: str, folded_name: str) -> Key:
    return Key(team_owner(slug), f"REPOSITORY#{folded_name}")


def project_partition(project_id: str) -> str:
    return f"PROJECT#{project_id}"


def project(project_id: str) -> Key:
    return Key(project_partition(project_id), "HEAD")


def memory(project_id: str, memory_id: str) -> Key:
    return Key(project_partition(project_id), MEMORIES + memory_id)


def history_of(memory_id: str) -> str:
    return f"{HISTORY}{memory_id}#"


def earlier_version(project_id: str, memory_id: str, slot: int) -> Key:
    return Key(project_partition(project_id), f"{history_of(memory_id)}{slot}")


def receipt(project_id: str, key_digest: str) -> Key:
    return Key(project_partition(project_id), f"RECEIPT#{key_digest}")


def activity(project_id: str, revision: int) -> Key:
    return Key(project_partition(project_id), f"{ACTIVITY}{revision:012}")


def sources(project_id: str) -> Key:
    return Key(project_partition(project_id), "SOURCES")


def kept_pair(project_id: str, pair: str) -> Key:
    return Key(project_partition(project_id), KEPT_PAIRS + pair)


def memory_pointer(memory_id: str) -> Key:
    return Key(f"ID#{memory_id}", "POINTER")


def chore(kind: str, subject: str) -> Key:
    return Key(CHORES, f"{kind}#{subject}")
