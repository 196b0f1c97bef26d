"""`hermit sources`."""

import click

from hermit.errors import NotFound
from hermit_cli.console.api import Json, Project, open_api
from hermit_cli.console.options import ClientCommand, json_option, project_option, team_option
from hermit_cli.console.questions import confirm
from hermit_cli.console.terminal import counted, say, say_json
from hermit_cli.importing.syncing import forget_source
from hermit_cli.machine.repository import project_name


@click.command(cls=ClientCommand)
@project_option
@team_option
@click.option("--forget", "name", metavar="SOURCE", help="Erase every memory that came from it.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@json_option
def sources(project: str | None, team: str | None, name: str | None, yes: bool, wants_json: bool) -> None:
    """List the files that were imported, or forget one, for free."""
    api, target = open_api(), Project(project_name(project), team)
    listed = api.get(target.path("sources"), "sources")
    own = Project(listed["private"])
    listed["privateSources"] = api.get(own.path("sources"), "sources")["sources"] if listed["team"] else []
    if name is None:
        result, private = listed, (f"{_described(each)}, private" for each in listed["privateSources"])
        lines = [*map(_described, listed["sources"]), *private] or [
            f"Nothing was imported into {listed['project']}."
        ]
    else:
        if any(each["name"] == name for each in listed["privateSources"]):
            target, listed = own, {"project": own.name, "sources": listed["privateSources"]}
        if not (source := next((each for each in listed["sources"] if each["name"] == name), None)):
            raise NotFound(f"{listed['project']} has no source named {name}. `hermit sources` lists them.")
        size = counted(source["memories"] + source["retired"])
        confirm(f"This erases up to {size} from {name} in {listed['project']}, for good.", agreed=yes)
        result = {"source": name, "forgotten": forget_source(api, target, name)}
        lines = [f"Forgot {counted(result['forgotten'])} from {name}."]
    if wants_json:
        say_json(result)
    else:
        say(*lines)


def _described(source: Json) -> str:
    details = [
        counted(source["memories"]),
        source["retired"] and f"{source['retired']:,} retired",
        source["paths"] and f"only in {', '.join(source['paths'])}",
        f"synced {source['syncedAt'][:10]}" if source["syncedAt"] else "not synced",
    ]
    return f"{source['name']} ({' · '.join(filter(None, details))})"
