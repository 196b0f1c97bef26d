"""Trying a command or an edit against guards that are not saved yet. It runs nothing, and is free."""

from aws_lambda_powertools.event_handler.router import Router

from hermit.errors import InvalidRequest
from hermit.globs import parse_globs
from hermit.guards.forms import parse_guards
from hermit.guards.matching import holds_command, holds_edit
from hermit.memories.memory import MAX_CHARACTERS

from .request import current_visit
from .responses import Page, json_response

router = Router()


@router.post("/app/guards/try")
def try_out() -> Page:
    form = current_visit().form
    command, file, added = form["command"].strip(), form["file"].strip().removeprefix("./"), form["added"]
    if max(map(len, (command, file, added))) > MAX_CHARACTERS:
        raise InvalidRequest(f"Try up to {MAX_CHARACTERS:,} characters at a time.")
    guards, paths = parse_guards(form["guards"]), parse_globs(form["paths"])
    if not guards:
        raise InvalidRequest("Write a guard first.", field="guards")
    if not (command or file):
        raise InvalidRequest("Type a command or a file's path to try.")
    holding = [
        guard
        for guard in guards
        if holds_command(guard, command) or (file and holds_edit(guard, paths, file, added))
    ]
    return json_response({"heldBy": holding})
