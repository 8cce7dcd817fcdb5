import runpy
from pathlib import Path

from setuptools import Command, find_namespace_packages, setup
from setuptools.command.build import build

ROOT = Path(__file__).resolve().parent


class BuildHelp(Command):
    description = "turn doc/ into the HTML that F1 opens"
    user_options = []
    editable_mode = False

    def initialize_options(self) -> None:
        self.build_lib = None

    def finalize_options(self) -> None:
        self.set_undefined_options("build_py", ("build_lib", "build_lib"))

    def run(self) -> None:
        builder = runpy.run_path(str(ROOT / "doc" / "build_help.py"))
        builder["build"](Path(ROOT if self.editable_mode else self.build_lib, builder["HELP"]))


class Build(build):
    sub_commands = [*build.sub_commands, ("build_help", None)]


setup(
    name="Orange3-Rules",
    version="0.4.0",
    description="Short, readable if-then rules with probabilities that can be trusted",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="GPL-3.0-or-later",
    keywords=["orange3 add-on", "rule learning", "nomogram"],
    python_requires=">=3.11",
    packages=[
        *find_namespace_packages(include=["orangecontrib.*"], exclude=["*.help", "*.help.*"]),
        "orangecontrib.rules.icons",
    ],
    package_dir={"orangecontrib.rules.icons": "icons"},
    package_data={
        "orangecontrib.rules.datasets": ["*.tab", "*.metadata"],
        "orangecontrib.rules.icons": ["*.svg"],
        "orangecontrib.rules.workflows": ["*.ows"],
    },
    cmdclass={"build": Build, "build_help": BuildHelp},
    install_requires=[
        "Orange3>=3.39",
        "AnyQt",
        "numpy",
        "scipy",
        "pandas",
        "narwhals>=2",
        "scikit-learn",
        "threadpoolctl",
        "xlsxwriter",
        "pyqtgraph",
        "numba>=0.59",
        # Later ones have no wheel for Intel Macs, and users have no compiler.
        "numba<0.63; sys_platform == 'darwin' and platform_machine == 'x86_64'",
    ],
    extras_require={
        "qt": ["PyQt6", "PyQt6-WebEngine"],
        "test": [
            *("pytest", "hypothesis", "ruff", "mypy", "build", "markdown-it-py>=3"),
            *("duckdb", "polars", "pyarrow", "scikit-survival", "statsmodels", "dcurves"),
        ],
        # imodels imports six unannounced.
        "benchmark": ["cubist", "imodels", "six", "interpret-core", "sirus", "wittgenstein"],
    },
    entry_points={
        "orange3.addon": ["rules = orangecontrib.rules"],
        "orange.widgets": ["Rules = orangecontrib.rules.widgets"],
        "orange.widgets.tutorials": ["rules = orangecontrib.rules.workflows"],
        "orange.canvas.help": ["html-index = orangecontrib.rules.widgets:WIDGET_HELP_PATH"],
    },
)
