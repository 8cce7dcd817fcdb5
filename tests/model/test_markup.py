from xml.etree import ElementTree

from orangecontrib.rules.model.markup import LEFT, RIGHT, Styled, paragraphs, table, tag

ODD = '<b>"a" & b'


def test_plain_text_stays_text_wherever_it_stands():
    html = table([ODD], [[ODD], [Styled(ODD, LEFT)], [tag("i", ODD)]], caption=ODD)
    assert list(ElementTree.fromstring(html).itertext()) == [ODD] * 5
    assert paragraphs(ODD, "") == "<p>&lt;b&gt;&quot;a&quot; &amp; b</p>"


def test_a_cell_has_its_own_style_or_its_columns():
    html = table("ab", [["1", "2"], [Styled("3", "color:red"), "4"]], [LEFT, RIGHT], selected=[1])
    rows = list(ElementTree.fromstring(html).iter("tr"))
    styles = [[cell.get("style") for cell in row] for row in rows]
    assert styles == [[LEFT, RIGHT], [LEFT, RIGHT], ["color:red", RIGHT]]
    assert [bool(row.get("style")) for row in rows] == [False, False, True]
