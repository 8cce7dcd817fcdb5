"""A first look, for `python -m orangecontrib.rules`: Titanic's rules in print, SAheart's drawn."""

import io
import os
import subprocess
import sys
from pathlib import Path

from Orange.data import Table

from .learners.evc import CN2EVCUnorderedLearner
from .model import RuleModel


def print_rules(title: str, data: Table) -> RuleModel:
    model = CN2EVCUnorderedLearner()(data)
    print(f"{title}\n\n{model}\n", flush=True)
    return model


def has_screen() -> bool:
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        return False
    # Qt aborts the process when it cannot reach the screen, so another process tries.
    ask = "from AnyQt.QtGui import QGuiApplication as A; a = A(['']); print(a.platformName())"
    answer = subprocess.run([sys.executable, "-c", ask], stdout=subprocess.PIPE, text=True)
    return answer.returncode == 0 and answer.stdout.strip() not in ("offscreen", "minimal")


def main() -> None:
    # A pipe on Windows has an encoding without ≤.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    print_rules("Who survived the Titanic?", Table("titanic"))

    if has_screen():
        from .workflows.canvas import open_canvas

        print("Opening Orange on the SAheart data…", flush=True)
        open_canvas("example-2-saheart-nomogram.ows")
    else:
        from .widgets.nomogram import save_nomogram

        data = Table("saheart")
        model = print_rules("Who has coronary heart disease (chd = 1) in the SAheart data?", data)
        path = Path("nomogram.png").resolve()
        save_nomogram(model, path, row=data[0])
        print(f"There is no screen, so the nomogram is saved as {path}")


if __name__ == "__main__":
    main()
