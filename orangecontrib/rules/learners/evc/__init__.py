"""The add-on's main learner."""

from .learner import CN2EVCUnorderedLearner

__all__ = ["CN2EVCUnorderedLearner"]
