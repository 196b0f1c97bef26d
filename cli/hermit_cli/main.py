"""The `hermit` command. A subcommand's module is imported only when it is asked for."""

import importlib

import click

# Name to `module:attribute`. No module may import a server dependency at its top.
COMMANDS = {
    "login": "hermit_cli.login:login",
    "logout": "hermit_cli.login:logout",
    "connect": "hermit_cli.connect:connect",
    "context": "hermit_cli.memories:context",
    "remember": "hermit_cli.memories:remember",
    "recall": "hermit_cli.memories:recall",
    "forget": "hermit_cli.memories:forget",
    "projects": "hermit_cli.memories:projects",
    "import": "hermit_cli.importing:import_",
    "export": "hermit_cli.exporting:export",
    "restore": "hermit_cli.restoring:restore",
    "check": "hermit_cli.check:check",
    "hook": "hermit_cli.hook:hook",
    "headers": "hermit_cli.login:headers",
    "completion": "hermit_cli.completion:completion",
    "serve": "hermit_cli.serve:serve",
    "admin": "hermit_cli.admin:admin",
    "invoke": "hermit_cli.invoke:invoke",
    "doctor": "hermit_cli.doctor:doctor",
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
