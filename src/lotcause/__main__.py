from lotcause.cli import main

main(prog_name="lotcause")
