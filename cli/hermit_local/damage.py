"""Looking through a whole database for damage: its indexes, each item, and all that is sealed."""

from collections.abc import Iterator

from cryptography.exceptions import InvalidTag

from hermit.encryption import RootKey, unseal
from hermit.memories.rows import Row, Rows
from hermit.projects.head import Head
from hermit.search.model import MODEL_ID
from hermit.storage import keys
from hermit.storage.answers import parse_answer
from hermit.storage.items import Item, Key, NewerFormat, decode_item, key_of
from hermit_local.database import Database

_DAMAGE = (InvalidTag, NewerFormat, AttributeError, KeyError, TypeError, ValueError)


def damage_in(database: Database, root_key: RootKey) -> Iterator[str]:
    """Names what is damaged by its id, never by its text."""
    # The quick check on opening does not compare an index with its table.
    [(verdict,)] = database.read("PRAGMA integrity_check(1)")
    if verdict != "ok":
        yield verdict
        return
    owner_keys: dict[str, bytes] = {}
    projects: dict[str, tuple[Head, Rows]] = {}
    # Keys come before what they open: owners', then projects'.
    query = "SELECT pk, sk, CAST(item AS BLOB) FROM items ORDER BY sk != 'PROFILE', sk != 'HEAD', pk, sk"
    with database.reading(query) as stored:
        for pk, sk, text in stored:
            key = Key(pk, sk)
            try:
                item = decode_item(parse_answer(text.decode()))
                if key_of(item) != key or "v" not in item:
                    raise ValueError
                if key == keys.profile(pk) and ("dataKey" in item or not keys.team_slug(pk)):
                    owner_keys[pk] = root_key.unwrap(item["dataKey"], pk)
                elif sk == "HEAD" and (head := Head.from_item(item)).owner in owner_keys:
                    project_key = unseal(owner_keys[head.owner], head.wrapped_key, head.id)
                    projects[pk] = head, Rows(head.id, project_key)
                elif pk in projects:  # Otherwise its project or owner is deleted, and it waits for the purge.
                    _open(*projects[pk], item)
            except _DAMAGE:
                yield _described(key)


def _open(head: Head, rows: Rows, item: Item) -> None:
    sk = item["SK"]
    if sk.startswith(keys.MEMORIES):
        has_lost_its_vector = rows.read(item).vector is None and item.get("vectorModel") == MODEL_ID
        if has_lost_its_vector or rows.read_as_of(head, item) == Row(0, None):
            raise ValueError
    elif sk.startswith(keys.HISTORY):
        rows.read_earlier(item, sk.split("#")[1])
    elif "body" in item:
        unseal(rows.key, item["body"], f"{rows.project_id}/{sk}")


def _described(key: Key) -> str:
    if key.sk.startswith(keys.MEMORIES):
        return f"memory {key.sk.removeprefix(keys.MEMORIES)}"
    if key.sk.startswith(keys.HISTORY):
        return f"an earlier version of memory {key.sk.split('#')[1]}"
    # What follows `#` may be a project's name.
    return f"a {key.sk.partition('#')[0]} item of {key.pk}"
