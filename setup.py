from pathlib import Path

from setuptools import find_namespace_packages, setup

setup(
    name="Orange3-Rules",
    version="0.1.0",
    description="Short, readable if-then rules with probabilities that can be trusted",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="GPL-3.0-or-later",
    keywords=["orange3 add-on", "rule learning", "nomogram"],
    python_requires=">=3.11",
    packages=[*find_namespace_packages(include=["orangecontrib.*"]), "orangecontrib.rules.icons"],
    package_dir={"orangecontrib.rules.icons": "icons"},
    package_data={
        "orangecontrib.rules.datasets": ["*.tab", "*.metadata"],
        "orangecontrib.rules.icons": ["*.svg"],
    },
    install_requires=["Orange3>=3.39", "AnyQt", "numpy", "scipy", "pyqtgraph", "numba>=0.59"],
    extras_require={
        "qt": ["PyQt6", "PyQt6-WebEngine"],
        "test": ["pytest", "hypothesis", "ruff", "mypy"],
    },
    entry_points={
        "orange3.addon": ["rules = orangecontrib.rules"],
        "orange.widgets": ["Rules = orangecontrib.rules.widgets"],
    },
)
