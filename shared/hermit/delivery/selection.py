"""Which of a project's memories one agent may be handed, and under which heading."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice, zip_longest

from hermit.accounts.calls import Call
from hermit.credit.charging import check_can_read
from hermit.delivery.candidate import NOTES_ON_FILES, Candidate
from hermit.delivery.checkout import RulesFiles
from hermit.delivery.digest import HEADINGS, PINNED, RULES, SUSPECT, UNAPPROVED, Entry
from hermit.delivery.indexes import PathIndex, RuleIndex
from hermit.errors import InvalidRequest
from hermit.globs import first_matches, split_paths
from hermit.memories.cache.instance import open_all_cached
from hermit.memories.changes import check_unicode
from hermit.memories.memory import Memory
from hermit.memories.reading.view import View, view_of
from hermit.projects import access
from hermit.projects.access import ResolvedName
from hermit.projects.names import PROFILE
from hermit.projects.project import Project

MAX_PATHS = 200

_LONGEST = 1000
_MOST_WEIGHED = 400
_SAVED_ALIKE = 100
_PER_ACTION = 3


class Selection:
    """One project, for one call."""

    def __init__(self, project: Project, view: View, login: str, files: RulesFiles, is_aside: bool) -> None:
        """A project `is_aside` if it only goes with the one that was asked for, as a profile does."""
        self.project, self.view, self._login, self.is_aside = project, view, login, is_aside
        self._index = view.cached.follower(RuleIndex)
        changed = {name: file for name, file in files.changed.items() if self.has_files_like(name)}
        self._files = RulesFiles(set(filter(self.has_files_like, files.loaded)), changed)

    def with_loaded_files(self) -> "Selection":
        """The same, but that it also offers what the host has read itself."""
        return Selection(self.project, self.view, self._login, self._files._replace(loaded=()), self.is_aside)

    def has_files_like(self, source: str) -> bool:
        """A repository's CLAUDE.md is not the user's own, nor the team's."""
        return source.startswith("~") or not (self.project.is_profile or self.project.is_team_profile)

    def has_source(self, name: str) -> bool:
        return self.has_files_like(name) and any(self._index.from_source(name))

    def entry(self, each: Candidate, why: str) -> Entry:
        """Under the project's own heading."""
        ref, team = self.project.ref, self.project.is_team_profile and self.project.team
        heading = f"## About the user ({PROFILE})" if self.project.is_profile else f"## Memory of {ref}"
        return Entry.of(each, f"## Team {team}'s rules ({ref})" if team else heading, why, self._byline(each))

    def at_start(self, each: Candidate, why: str = "", section: str = "") -> Entry:
        """Under the heading that it has in a context."""
        by = self._byline(each)
        if self.distrusts(each) or not self.stands(each):
            return Entry.of(each, SUSPECT if self.distrusts(each) else UNAPPROVED, why, by)
        if self.is_aside:
            return self.entry(each, "Pinned" if each.memory.pinned else f"From {self.project.ref}")
        if each.memory.pinned or section:
            return Entry.of(each, section or PINNED, why if section else "Pinned", by)
        if each.is_rule or each.topic:
            # With the rest of its file, whatever its kind.
            return Entry.of(each, RULES, each.cues.why if each.is_rule else why or "A rule rests on it", by)
        return Entry.of(each, HEADINGS[each.memory.kind], why, None)

    def candidate(self, memory: Memory | None) -> Candidate | None:
        """None for what the agent has already, and for handoffs, which only open a context."""
        if memory is None or memory.handoff or self._files.leaves_out(memory.source, memory.text):
            return None
        return self._index.candidate(memory)

    def offered(self, memory_id: str) -> Candidate | None:
        """The memory, if it may be handed over where it bears on the work."""
        found = self.candidate(self.view.in_force(memory_id))
        return None if found is None or self.distrusts(found) else found

    def stands(self, each: Candidate) -> bool:
        return each.memory.stands_for(self.view.viewer)

    def distrusts(self, each: Candidate) -> bool:
        """Text that looks hostile passes only if the reader pinned it, and nobody has changed it since."""
        pinner, writer = each.memory.pinned_by, each.memory.editor or each.memory.author_login
        return each.is_suspect and not pinner == self._login == writer

    def handoff(self, branch: str | None) -> Memory | None:
        return None if self.is_aside else self.view.own_handoff(branch)

    def everything(self, *, as_asked: bool) -> Iterator[Candidate]:
        """Unless it was asked for, only what may open a context. Only its author sees what looks hostile."""
        unscoped = chain(self.view.latest_pinned(), *map(self.view.latest_of_kind, HEADINGS))
        for memory in self.view.newest_first() if as_asked else unscoped:
            each = self.candidate(self.view.in_force(memory.id))
            is_hostile = each and self.distrusts(each) and (self.is_aside or self._byline(each))
            if each and (as_asked or (self._opens(each) and not is_hostile)):
                yield each

    def pinned(self) -> Iterator[Candidate]:
        return self._opening(self.pinned_ids())

    def pinned_ids(self) -> Iterator[str]:
        """Of the pins that stand for this reader, and that their agent does not have from a file."""
        pins = (memory for memory in self.view.latest_pinned() if memory.stands_for(self.view.viewer))
        return (memory.id for memory in pins if not self._files.leaves_out(memory.source, memory.text))

    def recent(self, per_kind: int | None = None) -> Iterator[Candidate]:
        """The newest, but for the sections of rules files, whose last are no newer than their first.

        The kinds take turns, so that a flood of notes cannot crowd out the few decisions.
        """
        kinds = (islice(self._opening(self._index.latest_loose(kind)), per_kind) for kind in HEADINGS)
        return filter(None, chain.from_iterable(zip_longest(*kinds)))

    @cached_property
    def likely_rules(self) -> list[Candidate]:
        """Those that may be standing rules, the likeliest first."""
        # A flood of saves in one wording must not hide the rules in another.
        both = self._index.likeliest_rules(True), self._index.likeliest_rules(False, _SAVED_ALIKE)
        found = (islice(filter(self.stands, self._opening(ids)), _MOST_WEIGHED) for ids in both)
        return sorted(chain.from_iterable(found), key=_priority)

    def with_globs(self) -> Iterator[Candidate]:
        """Scoped memories, then the latest notes on files."""
        notes = (islice(self.view.latest_of_kind(kind), _MOST_WEIGHED) for kind in NOTES_ON_FILES)
        found = self._unasked(memory.id for memory in chain(self.view.latest_scoped(), *notes))
        return (each for each in found if each.globs)

    def with_actions(self) -> Iterator[tuple[Candidate, tuple[str, ...]]]:
        """The few rules that bear most on each action, best first, each with the forms of that action."""
        rules = dict.fromkeys(chain(islice(self.pinned(), _MOST_WEIGHED), self.likely_rules))
        pairs = [(score, each, when) for each in rules for when, score in each.actions]
        taken = Counter[tuple[str, ...]]()
        for _, each, when in sorted(pairs, key=lambda pair: -pair[0]):
            taken[when] += 1
            if taken[when] <= _PER_ACTION:
                yield each, when

    def for_paths(self, paths: Sequence[str]) -> list[Entry]:
        """Scoped memories and notes on these files: pins first, then the narrowest."""
        near = list(self._unasked(self.view.cached.follower(PathIndex).near(paths)))
        first = first_matches((each.globs for each in near), paths)
        found = [(each, paths[index]) for each in near if (index := first.get(each.globs)) is not None]
        found.sort(key=lambda to: (not to[0].memory.pinned, -_narrowness(*to), *_priority(to[0])))
        return [
            self.entry(each, f"{'Applies to' if each.memory.paths else 'A note on'} {to}")
            for each, to in found
        ]

    def for_folders(self, names: Iterable[str]) -> Iterator[Entry]:
        """Memories scoped to a folder of one of these names."""
        found = sorted(self._unasked(self.view.cached.follower(PathIndex).under(names)), key=_priority)
        return (
            self.entry(each, "Applies to a folder that the task names") for each in found if each.memory.paths
        )

    def count_loaded(self) -> int:
        ids = chain.from_iterable(map(self._index.from_source, {*self._files.loaded, *self._files.changed}))
        return sum(self.candidate(memory) is None for memory in filter(None, map(self.view.in_force, ids)))

    def count_available(self, branch: str | None) -> int:
        """Those in force, less what the agent has loaded and all handoffs but the one to resume."""
        others = len(list(self.view.latest_handoffs())) - bool(self.handoff(branch))
        return self.view.count_in_force() - self.count_loaded() - others

    def _byline(self, each: Candidate) -> str | None:
        """Everyone else who had a hand in a team's memory."""
        memory, named = each.memory, (self._login, each.memory.author_login)
        pinner, editor = memory.pinned_by, memory.editor if memory.rewrites else None
        names = ["you" if memory.author_id == self.view.viewer else memory.author_login]
        names += [f"edited by {editor}"] if editor and editor not in (*named, pinner) else []
        names += [f"pinned by {pinner}"] if pinner and pinner not in named else []
        is_own = memory.author_id == self.view.viewer and not names[1:]
        return None if is_own or self.project.membership is None else " · ".join(names)

    def _unasked(self, ids: Iterable[str]) -> Iterator[Candidate]:
        return (each for each in map(self.offered, ids) if each and self._may_come_unasked(each))

    def _opening(self, ids: Iterable[str]) -> Iterator[Candidate]:
        return (each for each in map(self.offered, ids) if each and self._opens(each))

    def _opens(self, each: Candidate) -> bool:
        """Whether it belongs in a context that knows no file and no task."""
        memory = each.memory
        return not memory.paths and (memory.pinned or not memory.on_demand) and self._may_come_unasked(each)

    def _may_come_unasked(self, each: Candidate) -> bool:
        """What a member has found out reaches the team at once. What they lay down waits for an owner."""
        return self.stands(each) or not (each.is_rule or each.memory.pinned or each.memory.paths)


@contextmanager
def open_selections(
    call: Call, place: ResolvedName, files: RulesFiles | None = None, *, is_free: bool = False
) -> Iterator[list[Selection]]:
    """The project if it exists, then its private parts, its team's profile and the reader's own."""
    membership = (place.project or place).membership
    team_profile = membership and access.team_profile(call, membership)
    profile = access.resolve_in(call, None, PROFILE).project
    found = (place.project, *access.private_parts(call, place), team_profile, profile)
    projects = list({project.id: project for project in found if project}.values())
    login, asked = call.account.display_name, place.project and place.project.id
    if place.project and not is_free:
        check_can_read(call, membership)
    with open_all_cached(call.runtime, projects) as all_cached:
        yield [
            Selection(project, view_of(call, cached), login, files or RulesFiles(), project.id != asked)
            for project, cached in zip(projects, all_cached, strict=True)
        ]


def check_paths(written: str | Sequence[str], field: str) -> list[str]:
    paths = split_paths(written) if len(written) <= MAX_PATHS * (_LONGEST + 1) else None
    if paths is None or len(paths) > MAX_PATHS or any(len(path) > _LONGEST for path in paths):
        raise InvalidRequest(f"Give up to {MAX_PATHS} paths of {_LONGEST:,} characters each.", field=field)
    check_unicode("".join(paths), field)
    return paths


def _priority(each: Candidate) -> tuple[float, int, str]:
    return -each.cues.weight, each.memory.created_at, each.memory.id


def _narrowness(each: Candidate, path: str) -> int:
    """How deep in the path the last plain name of its globs lies."""
    names = {name for glob in each.globs for name in glob.split("/")}
    return max((depth for depth, name in enumerate(path.split("/"), 1) if name in names), default=0)
