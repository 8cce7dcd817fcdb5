import pytest

from orangecontrib.rules.model.links import LOG, LOG_ODDS
from orangecontrib.rules.widgets.kit import files
from orangecontrib.rules.widgets.kit.drawing import text_width
from orangecontrib.rules.widgets.nomogram.export import paper_style
from orangecontrib.rules.widgets.nomogram.parts.ruler import Axis, value_ruler
from orangecontrib.rules.widgets.nomogram.scale import Scale
from tests.nomogram_models import clinic


@pytest.mark.parametrize("on_paper", [False, True])
@pytest.mark.parametrize("link, unit", [(LOG_ODDS, 0.01), (LOG, 1)])
def test_any_links_labels_stand_at_their_totals_and_apart(link, unit, on_paper):
    with files.application():
        style, axis = paper_style(Scale(clinic(), 1)), Axis(-3, 4, 100, 500)
        ticks = sorted(value_ruler(link, axis, style, on_paper).ticks)
        assert len(ticks) > 4
        for x, label in ticks:
            assert float(label.rstrip("%")) * unit == pytest.approx(link.value(axis.value(x)))
        for (x1, label1), (x2, label2) in zip(ticks, ticks[1:]):
            assert x2 - x1 > text_width(label1 + label2, style.small) / 2
