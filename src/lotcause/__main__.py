import sys


def main() -> None:
    try:
        from lotcause import cli
    except KeyboardInterrupt:  # once a command runs, the command line sees to this
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    cli.main(prog_name="lotcause")


if __name__ == "__main__":
    main()
