from hermit_cli.main import main

main(prog_name="hermit")
