"""A summary as a file."""

import os
from pathlib import Path

from ..analysis.summary.findings import Findings
from ..analysis.summary.page import as_file, as_html
from ..model import RuleModel
from ..model.export.saving import save
from ..model.matching import Data
from .kit.page import save_page


def save_summary(
    model: RuleModel,
    data: Data,
    path: str | os.PathLike,
    target: str | int | None = None,
    time: float | None = None,
    *,
    title: str = "",
) -> None:
    """Save `summary` as a PDF of one page, or as HTML. Opens no window and needs no screen."""
    is_path = [isinstance(argument, str | os.PathLike) for argument in (model, data, path)]
    if is_path != [False, False, True] or isinstance(data, RuleModel):
        kinds = ", ".join(type(argument).__name__ for argument in (model, data, path))
        raise TypeError(f"Call save_summary(model, data, path), in that order. It got {kinds}.")
    if Path(path).suffix.lower() not in (".pdf", ".html", ".htm"):
        raise ValueError(
            f"Cannot tell the format of '{Path(path).name}'. End it in .pdf or .html. "
            "The order is save_summary(model, data, path, target)."
        )
    save_findings(Findings(model, data, target, time), Path(path), title)


def save_findings(findings: Findings, path: Path, title: str) -> None:
    if path.suffix.lower() in (".html", ".htm"):
        save(path, as_file(findings, title).encode())
    else:
        save_page(as_html(findings, title), path, "Summary")
