from axit.cli import main

main(prog_name="axit")
