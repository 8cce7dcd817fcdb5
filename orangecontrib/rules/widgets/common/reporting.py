"""Orange's reports take HTML, so users' names and values are escaped on their way in."""

from collections.abc import Iterable, Mapping
from html import escape

from Orange.data import Table
from Orange.widgets.report import bool_str, describe_data
from Orange.widgets.widget import OWWidget

from ...model import RuleModel, display

Items = Mapping[str, object] | Iterable[tuple[str, object]]


def report_items(widget: OWWidget, title: str, items: Items) -> None:
    """Names and values as plain text. A value of None is left out."""
    texts = [
        (escape(name), bool_str(value) if isinstance(value, bool) else escape(str(value)))
        for name, value in (items.items() if isinstance(items, Mapping) else items)
        if value is not None
    ]
    if texts:
        widget.report_items(title, texts)


def report_data(widget: OWWidget, data: Table | None) -> None:
    described = describe_data(data).items()
    report_items(widget, "Data", [(name, value) for name, value in described if value is not False])


def report_rules(widget: OWWidget, model: RuleModel | None) -> None:
    if model is not None:
        widget.report_raw("Rules", display.as_html(model))


def report_texts(widget: OWWidget, *texts: str) -> None:
    for text in texts:
        widget.report_paragraph(escape(text))
