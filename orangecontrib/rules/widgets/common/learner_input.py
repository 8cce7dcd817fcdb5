"""The Learner input of a widget that has a default learner.

The default stands in only while there is no link. A link that brings None comes from a widget
that has stopped, and then the widgets after it must stop too.
"""

from Orange.base import Learner
from Orange.widgets.widget import Input

#: What the input's handler gets when its link is removed.
NO_LINK = Input.Closed
NO_LEARNER = "No learner arrives on the Learner input. Check the widget that is connected to it."


def learner_input() -> Input:
    return Input("Learner", Learner, closing_sentinel=NO_LINK)
