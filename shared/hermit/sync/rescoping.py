"""Where an imported memory applies, as the files that state it come and go. Pure."""

from collections.abc import Iterable

from hermit.globs import MAX_GLOBS
from hermit.memories.memory import Memory
from hermit.sync.sources import Entry, Scope


def scope_after(memory: Memory, before: list[Entry], after: list[Entry]) -> Scope:
    """It follows its files, unless a person has scoped it since they last did."""
    scopes = [entry.scope for entry in after]
    if not before:
        wanted = memory.paths if _was_scoped(memory) else _widest([memory.paths, *scopes])
    else:
        is_as_left = set(memory.paths) == set(_widest(entry.scope for entry in before))
        wanted = _widest(scopes) if is_as_left else memory.paths
    return memory.paths if set(wanted) == set(memory.paths) else wanted


def adopted_scope(memory: Memory) -> Scope:
    """What its file is taken to have said. A person's choice must look like a scope that no file gave."""
    return ("",) if _was_scoped(memory) else memory.paths


def _widest(scopes: Iterable[Scope]) -> Scope:
    """A rule that several files state is one memory, which applies wherever any of them does."""
    listed = list(scopes)
    globs = dict.fromkeys(glob for scope in listed for glob in scope)
    # One file's exclusion must not take a path from another, and a scope of exclusions alone has all others.
    excluded = [glob for glob in globs if glob.startswith("!") and all(glob in scope for scope in listed)]
    wanted = [glob for glob in globs if not glob.startswith("!")]
    is_everywhere = any(all(glob.startswith("!") for glob in scope) for scope in listed)
    kept = tuple(glob for glob in globs if glob in excluded or (glob in wanted and not is_everywhere))
    return kept if len(kept) <= MAX_GLOBS else ()


def _was_scoped(memory: Memory) -> bool:
    """By a person, whose change of scope also renews the memory's date, which an import's does not."""
    return any(each.action == "scoped" and each.at <= memory.updated_at for each in memory.adjustments)
