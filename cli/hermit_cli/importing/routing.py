"""In a team's repository, private files go to their owner's own part of the project."""

from typing import NamedTuple

from hermit_cli.importing.known_sources import Known
from hermit_cli.importing.rules_files import RulesFile


class Routes(NamedTuple):
    shared: list[RulesFile]
    private: list[RulesFile]
    now_shared: list[str]
    """Files that were private when they were last imported."""
    taken_back: list[str]
    """Private files that this user once imported into the team."""


def route(known: Known, files: list[RulesFile], *, add_only: bool) -> Routes:
    routes = Routes([], [], [], [])
    in_team = {each["name"]: each for each in known.sources if each["rules"]}
    in_private = {each["name"] for each in known.private_sources if each["rules"]}
    for file in files:
        # A deleted one goes to where its record is.
        is_private = file.private if file.text else file.name in in_private
        (routes.private if is_private else routes.shared).append(file)
        if add_only or not file.origin or not file.text:
            continue
        if not is_private and file.name in in_private:
            routes.now_shared.append(file.name)
        elif is_private and (source := in_team.get(file.name)):
            if source["place"] and known.is_own(source):
                routes.taken_back.append(file.name)
            elif not source["place"] and (source["origin"] == "found" or known.is_deleted(source)):
                # It was taken out of git, or only a private file imports it now.
                routes.shared.append(RulesFile.again(source, ""))
    return routes
