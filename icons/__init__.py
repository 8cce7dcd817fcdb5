"""The add-on's icons. This folder is installed as `orangecontrib.rules.icons`.

Orange replaces each icon's style `current-color-scheme` with the theme's colours.
"""

import os
from pathlib import Path

from orangecontrib import rules


def icon_path(name: str) -> str:
    """From the widgets' folder, since Orange leaves an icon with an absolute path unstyled."""
    widgets = Path(rules.__file__).resolve().with_name("widgets")
    return os.path.relpath(Path(__file__).resolve().with_name(name), widgets)
