"""The add-on's icons. This folder is installed as `orangecontrib.rules.icons`."""

from pathlib import Path


def icon_path(name: str) -> str:
    """An absolute path, because a checkout keeps the icons outside the package's folder."""
    return str(Path(__file__).with_name(name))
