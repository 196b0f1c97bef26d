"""What a team lets a member do: pin, and reach other people's agents without an owner's approval."""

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
    "expires_at": ("retired",),
}


def vetted(project: Project, stored: Memory | None, new: Memory) -> Memory:
    """What to store when the caller writes `new` over `stored`, or adds it. Every write goes through this."""
    membership = project.membership
    if membership is None:
        return new
    team, member = membership.team, membership.member
    is_owner = member.role == "owner"
    if stored:
        check_may_touch(project, stored)
    if team.only_owners_pin and not is_owner and new.pinned:
        raise Forbidden(f"In team {team.slug} only owners can pin. Save it without the pin.")
    if not needs_approval(project):
        if stored and stored.proposal and new.proposer is None:
            return _settled_if_moot(replace(new, proposal=_rebased(stored.proposal, stored, new)))
        return replace(new, proposer=None, proposal=None)
    proposal = replace(new, proposer=member.account_id, proposal=None)
    if stored is None or stored.proposer or stored.handoff:
        return proposal
    if stored.proposal and stored.proposal.proposer != member.account_id:
        message = f"Someone else's change to {stored.id} waits for an owner's approval. Try again after that."
        raise Conflict(message, code="awaits_approval")
    proposed = replace(stored, proposal=replace(proposal, vector=None, batch=None))
    return _settled_if_moot(proposed) if stored.proposal else proposed


def without_proposal(stored: Memory) -> Memory:
    """Its version is used up, or an owner who read this change could approve the next one unread."""
    return replace(stored, proposal=None, version=max(stored.version, (stored.proposal or stored).version))


def differences(one: Memory, other: Memory) -> set[str]:
    return {name for name in _PROPOSABLE if getattr(one, name) != getattr(other, name)}


def needs_approval(project: Project) -> bool:
    membership = project.membership
    return membership is not None and membership.team.needs_approval and membership.member.role != "owner"


def may_pin(project: Project) -> bool:
    """A file's pins are left off where they would get the whole file refused."""
    membership = project.membership
    return not membership or not membership.team.only_owners_pin or membership.member.role == "owner"


def waiting_notices(project: Project) -> list[str]:
    """For a reply that tells of many memories without showing each."""
    notice = "These wait for a team owner's approval. Until then only your own agents see them."
    return [notice] if needs_approval(project) else []


def check_may_touch(project: Project, stored: Memory) -> None:
    """Reserving pins would mean little if a member could reword or remove one."""
    membership = project.membership
    is_pinned = stored.pinned and stored.proposer is None
    if is_pinned and membership and membership.team.only_owners_pin and membership.member.role != "owner":
        slug = membership.team.slug
        raise Forbidden(f"In team {slug} only owners can change or forget what is pinned.")


def check_may_forget(project: Project, stored: Memory) -> None:
    """Nor would approval mean much if a rule that cannot be reworded could be erased."""
    check_may_touch(project, stored)
    membership = project.membership
    if membership and needs_approval(project) and stored.author_id != membership.member.account_id:
        raise Forbidden(
            f"In team {membership.team.slug} only owners can forget what someone else wrote. "
            f"To propose that {stored.id} should go, give it an expiry in the past."
        )


def _rebased(proposal: Memory, old: Memory, new: Memory) -> Memory:
    """The waiting change, made to `new` in place of `old`, so that approving it undoes nothing else."""
    untouched = _PROPOSABLE.keys() - differences(old, proposal)
    taken = {each: getattr(new, each) for name in untouched for each in (name, *_PROPOSABLE[name])}
    own = [each for each in proposal.adjustments if each not in old.adjustments]
    version = max(proposal.version, new.version) + 1
    return replace(proposal, version=version, adjustments=(*new.adjustments, *own), **taken)


def _settled_if_moot(stored: Memory) -> Memory:
    return stored if stored.proposal and differences(stored, stored.proposal) else without_proposal(stored)
