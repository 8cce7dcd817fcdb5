"""Build a wheel by way of the source distribution, install it elsewhere, and test that copy.

The new environment borrows this one's dependencies. An argument names something else for pip to
install in place of the wheel, such as a git URL.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TESTS = ["installation/test_add_on.py", "workflows/test_examples.py"]
IS_THE_INSTALLED_COPY = """
import sys, importlib.metadata, pathlib, orangecontrib.rules.icons, orangecontrib.rules as rules
record = importlib.metadata.distribution("Orange3-Rules").locate_file("")
for path in rules.__file__, rules.icons.__file__, record:
    assert pathlib.Path(path).is_relative_to(sys.prefix), f"{path} is not the installed copy"
"""


def check(folder: Path, source: str | None) -> None:
    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=folder, check=True)

    if source is None:
        run(sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT)
        (source,) = map(str, folder.glob("*.whl"))

    prefix = folder / "venv"
    venv.create(prefix, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": prefix, "platbase": prefix})
    python = Path(paths["scripts"], "python")
    run(sys.executable, "-m", "pip", "--python", prefix, "install", "-q", "--no-deps", source)
    # Python skips the .pth files of a folder added so, and with them the editable install.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    run(python, "-c", IS_THE_INSTALLED_COPY)
    shutil.copytree(ROOT / "tests", folder / "tests", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", folder)  # for its pytest settings
    run(python, "-m", "pytest", "-q", "--disable-warnings", *(f"tests/{t}" for t in TESTS))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        check(Path(temporary).resolve(), sys.argv[1] if len(sys.argv) > 1 else None)
