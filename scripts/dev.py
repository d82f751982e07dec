"""Sets up .venv from the lock file, then runs the demo, the tests or a benchmark in it.

python3 scripts/dev.py demo [OPTIONS]
python3 scripts/dev.py test [PYTEST ARGUMENTS]    with no arguments, the linters run too
python3 scripts/dev.py bench NAME [OPTIONS]
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LOCK = ROOT / "requirements.lock"


def run(program, *arguments, cwd=ROOT):
    if status := subprocess.call([PROGRAMS / program, *arguments], cwd=cwd):
        sys.exit(status)


def install(*extras):
    """Install the project with `extras` at the locked versions, unless that is already done."""
    wanted = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / "-".join(("installed", *extras))
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting up .venv, which takes a minute or two the first time.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    project = f".[{','.join(extras)}]" if extras else "."
    run("python", "-m", "pip", "install", "-q", "--constraint", LOCK.name, "--editable", project)
    stamp.write_text(wanted)


def find_chromium():
    """The tests of pages drive a real browser. Root, as in a container, gets Debian's."""
    names = (os.environ.get("LOTCAUSE_BROWSER"), "chromium", "chromium-browser")
    if any(shutil.which(name) for name in names if name):
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        print("Installing Chromium, for the tests of pages.", file=sys.stderr)
        quiet = {"env": {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}, "stdout": sys.stderr}
        subprocess.call(["apt-get", "update", "-qq"], **quiet)
        packages = ["--no-install-recommends", "chromium", "fonts-dejavu-core"]
        if not subprocess.call(["apt-get", "install", "-qq", *packages], **quiet):
            return
    print(
        "The tests of pages will fail: they need Chromium. Install it (on Debian, `sudo apt-get "
        "install chromium`), or put the path of Chrome or Edge in LOTCAUSE_BROWSER.",
        file=sys.stderr,
    )


def demo(arguments):
    install()
    run("lotcause", "demo", *arguments, cwd=Path.cwd())


def test(arguments):
    install("dev")
    find_chromium()
    if not arguments:
        run("ruff", "check")
        run("ruff", "format", "--check")
        run("mypy")
        run("lint-imports")
        run("python", "-m", "compileall", "-q", "src")  # many tests start Python anew
        os.environ["OMP_NUM_THREADS"] = "1"  # the workers already fill the cores
        arguments = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadgroup"]
    run("pytest", *arguments)


def bench(arguments):
    if not arguments:
        sys.exit(__doc__)
    install("bench")
    run("python", "-m", f"benchmarks.{arguments[0]}", *arguments[1:])


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - pip's own message comes late and is obscure
        sys.exit("lotcause needs Python 3.11 or later.")
    tasks = {"demo": demo, "test": test, "bench": bench}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](sys.argv[2:])
