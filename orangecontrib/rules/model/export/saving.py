"""Writing a file so that a failure leaves the old one whole."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory


def save(path: str | os.PathLike[str], content: bytes) -> None:
    target = Path(path).resolve()
    if target.exists():
        target.open("ab").close()  # replacing would ignore that the file is read-only
    with TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
