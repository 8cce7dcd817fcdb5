"""Data sets that ship with the add-on. Importing this lets `Table("saheart")` find them."""

from pathlib import Path

from Orange.data.table import dataset_dirs

FOLDER = Path(__file__).parent

dataset_dirs.append(str(FOLDER))
