import gc
import sys


def main() -> None:
    gc.set_threshold(50_000)  # at the usual 700, collecting takes a tenth of a short command
    try:
        from lotcause import cli
    except KeyboardInterrupt:  # once a command runs, the command line sees to this
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    cli.main(prog_name="lotcause")


if __name__ == "__main__":
    main()
