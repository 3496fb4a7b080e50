"""Sets up a private environment in .venv, then runs the product or its tests. Needs only Python 3.11 or newer.

python run.py                opens the chat on the simulated bank
python run.py test [...]     runs the tests; further words go to pytest
python run.py COMMAND [...]  runs a churn-assistant command
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
ENVIRONMENT = PROJECT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def install() -> None:
    """Installs the locked libraries and the project, unless that has been done for these versions."""
    lock, stamp = PROJECT / "requirements.lock", ENVIRONMENT / "installed"
    wanted = hashlib.sha256(lock.read_bytes() + (PROJECT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv; this happens once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    python = PROGRAMS / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "uv"], check=True)
    # Compiled bytecode halves the time of the first start.
    options = ["--quiet", "--compile-bytecode", "--python", python, "--requirement", lock, "--editable", PROJECT]
    subprocess.run([python, "-m", "uv", "pip", "install", *options], check=True)
    stamp.write_text(wanted)


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an older Python meets first
        sys.exit("churn-assistant needs Python 3.11 or newer.")
    install()
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    if words[:1] == ["test"]:
        return subprocess.call([PROGRAMS / "pytest", "-n", "2", "--dist", "loadfile", *words[1:]], cwd=PROJECT)
    return subprocess.call([PROGRAMS / "churn-assistant", *words])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
