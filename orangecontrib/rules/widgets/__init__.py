"""The widgets of the canvas category "Rules"."""

from orangecontrib.rules.icons import icon_path

NAME = "Rules"
DESCRIPTION = "Learn, read and weigh if-then rules."
ICON = icon_path("Category.svg")
BACKGROUND = "#FFD39F"
PRIORITY = 1000
