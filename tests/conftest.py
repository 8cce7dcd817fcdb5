import os

from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_pycollect_makeitem(name):
    """Orange's base class, imported by each widget's tests, has no widget and would only skip."""
    return [] if name == "WidgetTest" else None
