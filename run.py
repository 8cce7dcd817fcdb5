"""Set up Orange with this add-on in .venv, then use it. Needs nothing but Python.

python run.py                     print Titanic's rules, and open SAheart's on Orange's canvas
python run.py test [pytest args]  run the tests
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
#: Written last, so that an install that was cut short is taken up again.
STAMP = VENV / "installed.sha256"

#: The versions of Python for which Orange has wheels. Others would need a compiler.
PYTHONS = ("3.11", "3.12", "3.13")

#: What Qt and its WebEngine load from a Linux system, with Debian's and Ubuntu's packages.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libXcomposite.so.1": "libxcomposite1",
    "libXdamage.so.1": "libxdamage1",
    "libXext.so.6": "libxext6",
    "libXfixes.so.3": "libxfixes3",
    "libXrandr.so.2": "libxrandr2",
    "libXtst.so.6": "libxtst6",
    "libasound.so.2": "libasound2t64 | libasound2",
    "libbrotlidec.so.1": "libbrotli1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libgbm.so.1": "libgbm1",
    "libglib-2.0.so.0": "libglib2.0-0t64 | libglib2.0-0",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
    "libnspr4.so": "libnspr4",
    "libnss3.so": "libnss3",
    "libudev.so.1": "libudev1",
    "libxcb-dri3.so.0": "libxcb-dri3-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbfile.so.1": "libxkbfile1",
}
WINDOW_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str, quiet: bool = False) -> bool:
    """Set-up talks on stderr, which leaves stdout to the rules."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        return subprocess.call(command, cwd=ROOT, stdout=output, stderr=output) == 0
    except OSError:
        return False


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def python_problem() -> str:
    """Why Orange cannot be installed for this Python, or an empty string."""
    version = ".".join(map(str, sys.version_info[:2]))
    is_64_bit = sys.maxsize > 2**32
    if version in PYTHONS and is_64_bit:
        return ""
    launcher = "py -" if os.name == "nt" else "python"
    return (
        f"Orange needs a 64-bit Python {', '.join(PYTHONS[:-1])} or {PYTHONS[-1]}, and this is "
        f"{'' if is_64_bit else 'a 32-bit '}Python {version}. "
        f"Install one of those, and run: {launcher}{PYTHONS[-1]} run.py"
    )


def missing_system_packages() -> list[str]:
    if sys.platform != "linux":
        return []
    libraries = {**QT_LIBRARIES, **(WINDOW_LIBRARIES if os.environ.get("DISPLAY") else {})}
    missing = [package for library, package in libraries.items() if not loads(library)]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing.append("fonts-dejavu-core")
    if not STAMP.exists() and importlib.util.find_spec("ensurepip") is None:
        missing.append(f"python3.{sys.version_info.minor}-venv")
    return missing


def install_system_packages(packages: list[str]) -> str:
    """Returns what is left for the user to do, or an empty string."""
    if not packages:
        return ""
    if not shutil.which("apt-get"):
        return f"Install what Debian calls {', '.join(packages)}, and run this again."
    update = ["apt-get", "update"]
    install = ["apt-get", "satisfy", "-y", "--no-install-recommends", *packages]
    # With no terminal to type a password in, sudo must fail rather than wait.
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    say(f"Installing system packages: {', '.join(packages)}")
    if succeeds(*sudo, "true"):
        succeeds(*sudo, *update)  # one dead source fails this, yet the others may do
        if succeeds(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install):
            return ""
    return (
        "Some system packages are missing. Install them, and run this again:\n"
        f"  sudo {shlex.join(update)} && sudo {shlex.join(install)}"
    )


def forget_half_installed_packages() -> None:
    """pip takes any package with a record for installed, but signs the record only at the end."""
    for pattern in ("lib/*/site-packages/*.dist-info", "Lib/site-packages/*.dist-info"):
        for record in list(VENV.glob(pattern)):
            if record.name.startswith("~") or not (record / "INSTALLER").exists():
                shutil.rmtree(record)


def install_add_on() -> bool:
    recipe = [os.fsencode(ROOT), *((ROOT / n).read_bytes() for n in ("setup.py", "pyproject.toml"))]
    digest = hashlib.sha256(b"".join(recipe)).hexdigest()
    has_python = succeeds(
        PYTHON, "-c", "import sys; assert sys.prefix != sys.base_prefix", quiet=True
    )
    if has_python and STAMP.exists() and STAMP.read_text() == digest:
        return succeeds(PYTHON, "doc/build_help.py")

    say(f"Installing Orange and the add-on into {VENV}. The first time takes some minutes.")
    STAMP.unlink(missing_ok=True)
    forget_half_installed_packages()
    if not (
        (has_python or succeeds(sys.executable, "-m", "venv", "--clear", str(VENV)))
        and succeeds(PYTHON, "-m", "ensurepip")
        and succeeds(PYTHON, "-m", "pip", "install", "--prefer-binary", "-e", ".[qt,test]")
    ):
        return False
    STAMP.write_text(digest)
    return True


def main(arguments: list[str]) -> int:
    if arguments and arguments[0] != "test":
        say(__doc__)
        return 0 if arguments[0] in ("-h", "--help") else 2
    advice = python_problem()
    if advice:
        say(advice)
        return 1

    # Go on without them: an installed Qt may need only some, and a picture needs no window.
    advice = install_system_packages(missing_system_packages())
    if advice:
        say(advice)
    if not install_add_on():
        say("Set-up failed for the reason above. Run this again to go on from where it stopped.")
        status = 1
    elif arguments:
        status = subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    else:
        status = subprocess.call([PYTHON, "-P", "-m", "orangecontrib.rules"])
    if status and advice:
        say(advice)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
