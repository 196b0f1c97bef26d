"""Owners set a team's rules. What a member writes is theirs alone until an owner approves it.

A member's new memory is a *suggestion*: everyone finds it, but it stands only for them. Their change to any
other memory is a *proposal*: they see it, and everyone else goes on seeing what stood. With the team's
approval switch on, a new memory is a proposal too. The verdict is stored when the write is made, so a
change of role or of switch alters nothing that is already there.
"""

from dataclasses import replace

from hermit.errors import Conflict, Forbidden
from hermit.memories.memory import Memory
from hermit.projects.project import Project

# What a change can propose, each with the fields that go along with it.
_PROPOSABLE = {
    "text": ("author_id", "author_login", "model", "source"),
    "kind": (),
    "pinned": (),
    "paths": (),
    "guards": ("guards_derived",),
    "on_demand": (),
    "expires_at": ("retired",),
}


def sets_rules(project: Project) -> bool:
    """Whether what the caller writes here stands at once, for everyone who reads the project."""
    return project.membership is None or project.membership.member.role == "owner"


def needs_approval(project: Project) -> bool:
    """Whether the caller's new memories are hidden from others until they are approved."""
    return bool(project.membership and project.membership.team.needs_approval) and not sets_rules(project)


def may_pin(project: Project) -> bool:
    """A file's pins are left off where they would get the whole file refused."""
    return sets_rules(project) or not (project.membership and project.membership.team.only_owners_pin)


def vetted(project: Project, stored: Memory | None, new: Memory) -> Memory:
    """What to store when the caller writes `new` over `stored`, or adds it. Every write goes through this."""
    if project.membership is None:
        return replace(new, suggester=None) if new.suggester else new
    caller = project.membership.member.account_id
    if sets_rules(project):
        return _with_proposal_of(stored, _by_owner(caller, stored, new), new)
    if stored:
        check_may_touch(project, stored)
    if new.pinned and not may_pin(project):
        raise Forbidden(f"In team {project.team} only owners can pin. Save it without the pin.")
    hidden = replace(new, proposer=caller, suggester=None, proposal=None)
    is_hidden = needs_approval(project)
    if stored is None or stored.proposer or stored.handoff or (stored.suggester == caller and not is_hidden):
        suggestion = replace(hidden, proposer=None, suggester=None if new.handoff else caller)
        return hidden if is_hidden else _with_proposal_of(stored, suggestion, new)
    if stored.proposal and stored.proposal.proposer != caller:
        message = f"Someone else's change to {stored.id} waits for an owner's approval. Try again after that."
        raise Conflict(message, code="awaits_approval")
    return _settled_if_moot(replace(stored, proposal=replace(hidden, vector=None, batch=None)))


def adopted(stored: Memory, said: Memory) -> Memory:
    """What to store when an owner says the words of a member's unapproved memory.

    That approves the words. Any pin, scope, end or guard of the member's was never read, so it still waits.
    """
    chosen = {name: getattr(said, name) for name in _with_companions(_PROPOSABLE.keys() - {"text"})}
    standing = replace(stored, **chosen, suggester=None, proposer=None, version=stored.version + 1)
    if stored.proposer:  # Nobody else has seen it, so it is the owner's, and the rest is dropped.
        return replace(said, id=stored.id, version=standing.version)
    unread = {name: getattr(stored, name) for name in _with_companions(_own_choices(stored, said))}
    rest = replace(standing, **unread, proposer=stored.suggester, proposal=None, vector=None, batch=None)
    waiting = _rebased(stored.proposal, stored, standing) if stored.proposal else rest
    return _settled_if_moot(replace(standing, proposal=waiting))


def without_proposal(stored: Memory) -> Memory:
    """Its version is used up, or an owner who read this change could approve the next one unread."""
    return replace(stored, proposal=None, version=max(stored.version, (stored.proposal or stored).version))


def waiting_notices(project: Project) -> list[str]:
    """For a reply that tells of many memories without showing each."""
    if sets_rules(project):
        return []
    if needs_approval(project):
        return ["These wait for a team owner's approval. Until then only your own agents see them."]
    return ["Teammates can find what is new. It becomes their rule once a team owner approves it."]


def what_holds(memory: Memory) -> list[str]:
    """For a reply to whoever saved or changed this memory."""
    if memory.awaits_approval:
        return ["It waits for a team owner's approval. Until then only your own agents see it."]
    if memory.suggester:
        return [
            f"Teammates can find it. Until a team owner approves it, it is a rule only for "
            f"{memory.author_login}'s agents."
        ]
    return []


def check_may_touch(project: Project, stored: Memory) -> None:
    """Reserving pins would mean little if a member could reword or remove one."""
    if stored.pinned and not (stored.proposer or stored.suggester) and not may_pin(project):
        raise Forbidden(f"In team {project.team} only owners can change or forget what is pinned.")


def check_may_forget(project: Project, stored: Memory) -> None:
    """Nor would approval mean much if a rule that cannot be reworded could be erased."""
    check_may_touch(project, stored)
    own = stored.author_id if stored.handoff else stored.proposer or stored.suggester
    if project.membership and not sets_rules(project) and own != project.membership.member.account_id:
        way = "" if stored.handoff else " To propose that it should go, give it an expiry in the past."
        raise Forbidden(
            f"In team {project.team} only owners can forget {stored.id}, as others rely on it.{way}"
        )


def _by_owner(caller: str, stored: Memory | None, new: Memory) -> Memory:
    """A suggestion stays one through an owner's other edits, which may be meant to put it out of the way."""
    is_own = new.suggester == caller or (stored is not None and new.text != stored.text)
    return replace(new, proposer=None, proposal=None, suggester=None if is_own else new.suggester)


def _with_proposal_of(stored: Memory | None, after: Memory, new: Memory) -> Memory:
    """Someone else's change goes on waiting. The caller's own was the start of `new`, so it is in `after`."""
    if stored and stored.proposal and new.proposer is None:
        return _settled_if_moot(replace(after, proposal=_rebased(stored.proposal, stored, after)))
    return after


def _differences(one: Memory, other: Memory) -> set[str]:
    return {name for name in _PROPOSABLE if getattr(one, name) != getattr(other, name)}


def _own_choices(suggestion: Memory, said: Memory) -> set[str]:
    """What its member chose, where the owner said nothing."""
    differing = _differences(suggestion, said) - {"text", "kind"}
    return {name for name in differing if not getattr(said, name)}


def _with_companions(names: set[str]) -> list[str]:
    return [each for name in names for each in (name, *_PROPOSABLE[name])]


def _rebased(proposal: Memory, old: Memory, new: Memory) -> Memory:
    """The waiting change, made to `new` in place of `old`, so that approving it undoes nothing else."""
    untouched = _with_companions(_PROPOSABLE.keys() - _differences(old, proposal))
    taken = {name: getattr(new, name) for name in untouched}
    if taken.get("guards_derived") and proposal.text != old.text:
        del taken["guards"], taken["guards_derived"]  # They were read from other words.
    own = [each for each in proposal.adjustments if each not in old.adjustments]
    version = max(proposal.version, new.version) + 1
    return replace(proposal, version=version, adjustments=(*new.adjustments, *own), **taken)


def _settled_if_moot(stored: Memory) -> Memory:
    return stored if stored.proposal and _differences(stored, stored.proposal) else without_proposal(stored)
