"""The `hermit` command. A subcommand's module is imported only when it is asked for."""

import importlib

import click

# Name to `module:attribute`. No module may import a server dependency at its top.
COMMANDS = {
    "setup": "hermit_cli.commands.setup:setup",
    "login": "hermit_cli.commands.login:login",
    "logout": "hermit_cli.commands.login:logout",
    "connect": "hermit_cli.commands.connect:connect",
    "status": "hermit_cli.commands.status:status",
    "context": "hermit_cli.commands.memories:context",
    "remember": "hermit_cli.commands.memories:remember",
    "update": "hermit_cli.commands.memories:update",
    "recall": "hermit_cli.commands.memories:recall",
    "forget": "hermit_cli.commands.memories:forget",
    "projects": "hermit_cli.commands.memories:projects",
    "team": "hermit_cli.commands.team:team",
    "import": "hermit_cli.commands.importing:import_",
    "sources": "hermit_cli.commands.sources:sources",
    "export": "hermit_cli.commands.exporting:export",
    "restore": "hermit_cli.commands.restoring:restore",
    "check": "hermit_cli.commands.check:check",
    "history": "hermit_cli.commands.history:history",
    "guards": "hermit_cli.commands.guards:guards",
    "learn": "hermit_cli.commands.learn:learn",
    "report": "hermit_cli.commands.report:report",
    "skills": "hermit_cli.commands.skills:skills",
    "hook": "hermit_cli.commands.hook:hook",
    "headers": "hermit_cli.commands.login:headers",
    "mcp": "hermit_cli.commands.mcp:mcp",
    "service": "hermit_cli.service.running:service",
    "plugin": "hermit_cli.commands.plugin:plugin",
    "completion": "hermit_cli.commands.completion:completion",
    "serve": "hermit_cli.operator.serve:serve",
    "admin": "hermit_cli.operator.admin:admin",
    "invoke": "hermit_cli.operator.invoke:invoke",
    "doctor": "hermit_cli.operator.doctor:doctor",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, attribute = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(importlib.import_module(module), attribute)
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hermit-memory", prog_name="hermit")
def main() -> None:
    """One memory for AI agents, over MCP or REST."""
