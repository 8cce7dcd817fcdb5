import pytest
from AnyQt.QtGui import QImage

from doc.build_help import build


@pytest.fixture
def built(tmp_path):
    source, target = tmp_path / "doc", tmp_path / "help"
    (source / "widgets" / "images").mkdir(parents=True)
    QImage(600, 10, QImage.Format_Mono).save(str(source / "widgets" / "images" / "a b.png"))
    (source / "guide.md").write_text("# Guide\n## Cuts & `sets`\n\n| a |\n| - |\n| 1 |\n")
    (tmp_path / "notes.md").write_text("# Not a page")

    def build_page(text):
        (source / "widgets" / "w.md").write_text(f"# A & B\n{text}", encoding="utf-8")
        build(target, source)
        return (target / "widgets" / "w.html").read_text(encoding="utf-8"), target

    return build_page


def test_a_link_to_a_page_leads_to_its_heading(built):
    html, target = built("[x ≤ 1](../guide.md#cuts--sets)")
    assert '<a href="../guide.html#cuts--sets">x ≤ 1</a>' in html
    guide = (target / "guide.html").read_text(encoding="utf-8")
    assert '<h2 id="cuts--sets">' in guide and "<td>1</td>" in guide


def test_a_screenshot_comes_along_and_shows_at_its_own_size(built):
    html, target = built("![w](<images/a b.png>)")
    assert 'width="300"' in html
    assert (target / "widgets" / "images" / "a b.png").exists()


def test_a_link_out_of_the_manual_becomes_text_and_a_web_link_stays(built):
    html, _ = built("[notes](../../notes.md) [web](https://example.org/a.md)")
    assert '<a>notes</a> <a href="https://example.org/a.md">' in html


def test_only_widget_pages_stand_in_the_section_that_orange_reads(built):
    _, target = built("")
    widgets, manual = (target / "index.html").read_text(encoding="utf-8").split('id="manual"')
    assert '"widgets/w.html">A &amp; B<' in widgets
    assert "guide.html" in manual and "guide.html" not in widgets
