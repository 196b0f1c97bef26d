"""What an agent is handed while it works: with a prompt, on touching a file, or after a failed command."""

from collections.abc import Sequence
from dataclasses import dataclass

from hermit.accounts.calls import Call
from hermit.credit.charging import pay_for_read
from hermit.errors import InvalidRequest
from hermit.globs import applies, split_paths
from hermit.memories.digest import Shown
from hermit.memories.formatting import context_line
from hermit.memories.named_paths import named_paths
from hermit.memories.recall import check_query
from hermit.memories.vectors import vector_for
from hermit.memories.view import open_view
from hermit.projects import access


@dataclass(frozen=True)
class Delivery:
    text: str
    project: str
    memories: Sequence[Shown] = ()


def relevant(
    call: Call,
    project: str,
    *,
    team: str | None = None,
    prompt: str | None = None,
    error: str | None = None,
    paths: str | Sequence[str] = (),
    exclude: Sequence[str] = (),
    loaded: Sequence[str] = (),
) -> Delivery:
    from hermit.search.ranking import rank

    query, files = check_query(prompt or error or "", "prompt"), split_paths(paths)
    if not query and not files:
        raise InvalidRequest("Give a `prompt`, an `error` or `paths`.")
    place = access.locate(call, project, team)
    if place.project is None:
        return Delivery("", place.ref)
    with open_view(call, place.project) as view:
        found = [m for m in view.latest_scoped() if any(applies(m.paths, file) for file in files)]
        if query:
            ids = rank([view.cached.index], query, vector_for(call.runtime, query), limit=20)
            found += filter(None, map(view.in_force, ids))
    wanted = [m for m in found if m.id not in exclude and m.source not in loaded and not m.handoff][:5]
    shown = [Shown(m.id, context_line(m), "Matches", named_paths(m.text)) for m in wanted]
    pay_for_read(call, place.project.membership)
    lines = [f"From the memory of {place.project.ref}:", *(each.line for each in shown)] if shown else []
    return Delivery("\n".join(lines), place.project.ref, shown)
