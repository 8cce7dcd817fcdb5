"""The widgets of the canvas category "Rules"."""

from pathlib import Path

from orangecontrib.rules.icons import icon_path

NAME = "Rules"
DESCRIPTION = "Learn, read and weigh if-then rules."
ICON = icon_path("Category.svg")
BACKGROUND = "#FFD39F"
PRIORITY = 1000

_HELP_INDEX = str(Path(__file__).parents[1] / "help" / "index.html")
# Orange takes the path for a format string.
WIDGET_HELP_PATH = [(_HELP_INDEX.replace("{", "{{").replace("}", "}}"), None)]
