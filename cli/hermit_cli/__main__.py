"""Where the `hermit` command starts."""

import sys


def run() -> None:
    # A host runs the hook with every prompt and tool call, so it must not wait for click to load.
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from hermit_cli.session.running import run_hook

        run_hook(sys.argv[2:])
    from hermit_cli.main import main

    main(prog_name="hermit")


if __name__ == "__main__":
    run()
