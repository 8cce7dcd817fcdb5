"""The widgets of the canvas category "Rules"."""

from pathlib import Path

from Orange.widgets.data.owfile import OWFile
from orangecontrib.rules.icons import icon_path

from ..datasets import FOLDER

NAME = "Rules"
DESCRIPTION = "Learn, read and weigh if-then rules."
ICON = icon_path("Category.svg")
BACKGROUND = "#FFD39F"
PRIORITY = 1000

_HELP_INDEX = str(Path(__file__).parents[1] / "help" / "index.html")
# Orange takes the path for a format string.
WIDGET_HELP_PATH = [(_HELP_INDEX.replace("{", "{{").replace("}", "}}"), None)]

# The File widget then finds our data as it finds Orange's, wherever a workflow is saved or sent.
OWFile.SEARCH_PATHS.append(("sample-datasets", str(FOLDER)))
