"""What Orange finds of the installed add-on. CI runs this on the checkout and on a wheel."""

import pkgutil
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

import pytest
from AnyQt.QtGui import QImage, QPalette
from Orange.data import Table
from orangecanvas.help import HelpManager
from orangecanvas.resources import icon_loader
from orangecanvas.styles import colorthemes

from orangecontrib.rules import CN2EVCUnorderedLearner, widgets
from orangecontrib.rules.widgets.kit.colors import contrast
from tests.workflows.running import application, registry

MODULES = [m.name for m in pkgutil.iter_modules(widgets.__path__) if m.name.startswith("ow")]
HELP = Path(widgets.__file__).parents[1] / "help"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text = path.read_text(encoding="utf-8")
        self.pictures, self.links, self.ids = [], [], set()
        self._url = path.as_uri()
        self.feed(self.text)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.ids.add(attributes.get("id"))
        for name, found in ("src", self.pictures), ("href", self.links):
            if name in attributes:
                found.append(urljoin(self._url, attributes[name]))


def local(url):
    assert url.startswith("file:"), f"{url} is not there offline."
    return Path(url2pathname(urlsplit(url).path))


@pytest.fixture(params=MODULES)
def widget(request):
    found = {w.qualified_name.split(".")[-2]: w for w in registry().widgets("Rules")}
    application()
    assert request.param in found, "Orange hides a widget whose module fails to import."
    return found[request.param]


def test_the_category_lists_its_widgets_learner_first():
    listed = registry().widgets("Rules")
    assert len(listed) == len(MODULES)
    assert [w.name for w in listed[:3]] == ["CN2 EVC Rules", "Rule Table", "Rule Nomogram"]


@pytest.fixture(params=["breeze-light", "breeze-dark"])
def background(request):
    before = application().palette()
    application().setPalette(colorthemes[request.param]())
    yield application().palette().color(QPalette.Window)
    application().setPalette(before)


def test_every_icon_stands_out_from_the_theme(background):
    for described in registry().category("Rules"), *registry().widgets("Rules"):
        loader = icon_loader.from_description(described)
        assert loader.find(described.icon)
        image = loader.get(described.icon).pixmap(48).toImage()
        pixels = [image.pixelColor(x, y) for x in range(48) for y in range(48)]
        contrasts = [contrast(pixel, background) for pixel in pixels if pixel.alpha() == 255]
        assert len(contrasts) > 100 and min(contrasts) > 2.5, described.name


def test_f1_opens_the_widgets_own_page(widget):
    manager = HelpManager()
    manager.set_registry(registry())
    url = manager.search({"id": widget.qualified_name})
    page = Page(Path(url.toLocalFile()))
    assert f">{widget.name}</h1>" in page.text
    assert page.pictures


def test_the_helps_pictures_and_links_work_offline():
    pages = {path: Page(path) for path in HELP.rglob("*.html")}
    assert len(pages) > len(MODULES)
    for path, page in pages.items():
        for picture in page.pictures:
            assert not QImage(str(local(picture))).isNull(), f"{path.name} lacks {picture}"
        for link in page.links:
            if link.startswith("file:"):
                assert local(link).is_file(), f"{path.name} links to {link}"
                if fragment := urldefrag(link).fragment:
                    assert fragment in pages[local(link)].ids, f"{path.name} links to {link}"


def test_it_learns_rules_from_its_own_data():
    assert len(Table("mushrooms9")) == 9
    data = Table("saheart")
    assert len(data) == 462 and "Rousseauw" in data.attributes["Author"]
    assert CN2EVCUnorderedLearner()(data).rules
