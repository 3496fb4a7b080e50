"""Sets up a private environment in .venv, then runs the product or its tests. Needs only Python 3.11 to 3.14.

python run.py                opens the chat on the simulated bank
python run.py test [...]     runs the tests; further words go to pytest
python run.py COMMAND [...]  runs a churn-assistant command
"""

import hashlib
import os
import platform
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
ENVIRONMENT = PROJECT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
EXE = ".exe" if os.name == "nt" else ""
# Where Homebrew, MacPorts and conda put the OpenMP library that XGBoost loads on macOS.
OPENMP_FOLDERS = ("/opt/homebrew/opt/libomp/lib", "/opt/local/lib/libomp", "/usr/local/lib", f"{sys.base_prefix}/lib")


def obstacle() -> str:
    """Why the libraries cannot be installed for this Python, which the installer would say late and obscurely."""
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        return "churn-assistant needs Python 3.11 to 3.14. Run this script with one of those."
    if sysconfig.get_platform() in ("win-arm64", "win32"):
        return "chromadb has no build for Windows on Arm, or for 32 bits. Run this script with Python for x64."
    if sys.platform == "darwin" and platform.machine() != "arm64":
        return "onnxruntime has no build for Intel Macs. On Apple silicon, run this script with Python for arm64."
    if sys.platform == "darwin" and int(platform.mac_ver()[0].partition(".")[0]) < 14:
        return "onnxruntime has no build for this macOS. It needs macOS 14 or newer."
    return ""


def lacks_openmp() -> bool:
    return sys.platform == "darwin" and not any(Path(folder, "libomp.dylib").exists() for folder in OPENMP_FOLDERS)


def install() -> None:
    """Installs the locked libraries and the project, unless that has been done for these versions."""
    lock, stamp = PROJECT / "requirements.lock", ENVIRONMENT / "installed"
    wanted = hashlib.sha256(lock.read_bytes() + (PROJECT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv; this happens once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    python = PROGRAMS / f"python{EXE}"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "uv"], check=True)
    # Compiled bytecode halves the time of the first start.
    options = ["--quiet", "--compile-bytecode", "--python", python, "--requirement", lock, "--editable", PROJECT]
    subprocess.run([python, "-m", "uv", "pip", "install", *options], check=True)
    stamp.write_text(wanted)


def main(words: list[str]) -> int:
    if reason := obstacle():
        sys.exit(reason)
    if lacks_openmp():
        print("XGBoost needs libomp, which is not in its usual places. Run `brew install libomp`.", file=sys.stderr)
    install()
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    if words[:1] == ["test"]:
        return subprocess.call([PROGRAMS / f"pytest{EXE}", "-n", "2", "--dist", "loadfile", *words[1:]], cwd=PROJECT)
    return subprocess.call([PROGRAMS / f"churn-assistant{EXE}", *words])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit("The installation failed, for the reason above. Run this script again once that is mended.")
    except KeyboardInterrupt:
        sys.exit(130)
