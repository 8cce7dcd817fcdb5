"""The card for the risk of death within a year of a heart attack."""

from AnyQt.QtWidgets import QWidget

from . import score_card


def make() -> QWidget:
    return score_card.make("heart-attack", horizon=365)
