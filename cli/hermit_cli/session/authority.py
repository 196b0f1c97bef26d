"""The checkout is the authority on its own rules files. A rule that they have dropped is withheld."""

import os
from collections.abc import Collection

from hermit.delivery.checkout import ChangedFile, RulesFiles, rule_mark
from hermit_cli.machine.checkout import Checkout
from hermit_cli.machine.kept import Kept
from hermit_cli.session.watchlist import Json, Watchlist

_NAMED = 3


def changed_files(watchlist: Watchlist) -> dict[str, ChangedFile]:
    """Comparing takes git and the parser, so a verdict is kept while its file and record stand."""
    checkout, sources = watchlist.checkout, watchlist.listed("sources")
    if not sources:
        return {}
    kept = Kept("checkouts", str(checkout.root))
    before, now, head = dict(kept.read()), {}, _head_moved_at(checkout)
    for source in sources:
        name = source["name"]
        marks = [source["digest"], source["position"], *_stat(checkout.root / name)]
        then, head_then, verdict = before.get(name, (None, None, None))
        # Which of two texts is the newer depends on the history too. That they are the same does not.
        if marks != then or (verdict and head != head_then):
            verdict = _compared(checkout, source)
        now[name] = [marks, head, verdict]
    with kept.changing() as document:
        document.clear()
        document.update(now)
    return {name: ChangedFile(*verdict) for name, (_, _, verdict) in now.items() if verdict}


def has_withdrawn(watchlist: Watchlist, rule: Json) -> bool:
    return bool(rule["source"]) and RulesFiles((), changed_files(watchlist)).leaves_out(
        rule["source"], rule["text"]
    )


def sync(watchlist: Watchlist) -> list[str]:
    """The files whose committed changes have been synced."""
    if not any(file.has_moved_on for file in changed_files(watchlist).values()):
        return []
    from hermit_cli.importing.unasked import sync_committed

    root, sources = watchlist.checkout.root, [each for each in watchlist.listed("sources") if each["rules"]]
    if synced := sync_committed(root, watchlist.name, watchlist.login, sources):
        watchlist.refresh()
    return synced


def remarks(watchlist: Watchlist, loaded: Collection[str]) -> list[str]:
    """So that no rule is withheld silently. A host that has read the file needs no telling."""
    names = [
        name
        for name, file in changed_files(watchlist).items()
        if (file.has_moved_on or file.dropped)
        and name not in loaded
        and _stat(watchlist.checkout.root / name)
    ]
    named = ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if names[_NAMED:] else "")
    advice = "Rules that it no longer states are left out; read it for the current ones."
    return [f"Changed in this checkout since it was imported: {named}. {advice}"] if names else []


def _compared(checkout: Checkout, source: Json) -> ChangedFile | None:
    from hermit_cli.importing.authority import compare

    if not (found := compare(checkout.root, source)):
        return None
    stated, has_moved_on, dropped = found
    return ChangedFile(list(map(rule_mark, stated)), has_moved_on, list(map(rule_mark, dropped)))


def _head_moved_at(checkout: Checkout) -> list[int]:
    return _stat(checkout.git_folder / "logs" / "HEAD") if checkout.git_folder else []


def _stat(file: os.PathLike[str]) -> list[int]:
    try:
        status = os.stat(file)  # noqa: PTH116
    except (OSError, ValueError):
        return []
    return [status.st_mtime_ns, status.st_size]
