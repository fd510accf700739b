from mifs_cli.main import main

main(prog_name="mifs")
