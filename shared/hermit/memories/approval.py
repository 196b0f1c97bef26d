"""What a team lets a member do: pin, and reach other people's agents without an owner's approval."""

from dataclasses import replace

from hermit.errors import Conflict, Forbidden
from hermit.memories.memory import Memory
from hermit.projects.project import Project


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
        others = stored.proposal if stored and new.proposer is None else None
        return replace(new, proposer=None, proposal=others)
    proposal = replace(new, proposer=member.account_id, proposal=None)
    if stored is None or stored.proposer or stored.handoff:
        return proposal
    if stored.proposal and stored.proposal.proposer != member.account_id:
        message = f"Someone else's change to {stored.id} waits for an owner's approval. Try again after that."
        raise Conflict(message, code="awaits_approval")
    return replace(stored, proposal=replace(proposal, vector=None, batch=None))


def needs_approval(project: Project) -> bool:
    membership = project.membership
    return membership is not None and membership.team.needs_approval and membership.member.role != "owner"


def check_may_touch(project: Project, stored: Memory) -> None:
    """Reserving pins would mean little if a member could reword or remove one."""
    membership = project.membership
    is_pinned = stored.pinned and stored.proposer is None
    if is_pinned and membership and membership.team.only_owners_pin and membership.member.role != "owner":
        slug = membership.team.slug
        raise Forbidden(f"In team {slug} only owners can change or forget what is pinned.")
