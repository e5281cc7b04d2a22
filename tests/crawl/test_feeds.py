import gzip
import json
from datetime import UTC, datetime
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsvane.identity import canonical_url
from newsvane.settings.sources import Source
from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.detect import parse, stamp
from newsvane_spiders.parsers.document import Origin
from newsvane_spiders.spiders.export import as_row
from tests.support.site import index, rss, sitemap

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())
URL = "https://feeds.example.org/all"


def document(body, **source):
    return parse(
        body.encode() if isinstance(body, str) else body, Origin(Source(url=URL, **source), URL), 2**22
    )


def records(body, **source):
    return document(body, **source).records


def titles(body):
    return [record.title for record in records(body)]


def feed(*items):
    return "<rss><channel>" + "".join(f"<item>{item}</item>" for item in items) + "</channel></rss>"


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case(name):
    rows = [as_row(record) for record in records((CASES / name).read_bytes())]
    assert len(rows) == len(EXPECTED[name])
    for row, wanted in zip(rows, EXPECTED[name], strict=True):
        assert {key: (row | {"published": row["published_at"]})[key] for key in wanted} == wanted


@pytest.mark.parametrize(("zone", "hour"), [(None, 7), ("America/New_York", 13), ("utc", 9)])
def test_a_date_without_a_zone_is_in_the_sources(zone, hour):
    found = records((CASES / "date-without-zone.xml").read_bytes(), timezone=zone)
    assert [r.published_at for r in found] == [datetime(2026, m, 7, hour, 15, tzinfo=UTC) for m in (7, 7, 4)]


def test_the_fetch_time_stands_in_for_the_future():
    found, now = records((CASES / "future-date.xml").read_bytes()), datetime.now(UTC)
    stamp(found, now)
    assert [record.published_at for record in found] == [now, now]


def test_an_id_survives_a_new_guid_and_title():
    one, two = ([r.id for r in records((CASES / f"changing-guid-poll{n}.xml").read_bytes())] for n in (1, 2))
    assert one == two and len(set(one)) == 2


@pytest.mark.parametrize(
    "url",
    [
        "http://www.news.example.org/caf%C3%A9/?utm_source=rss&id=7#top",
        "https://news.example.org/café?id=7&xtor=RSS-1&origin=rss",
        "https://www.google.com/url?rct=j&url=https://news.example.org/caf%25C3%25A9%3Fid%3D7&ct=ga",
        "http://www.bing.com/news/apiclick.aspx?ref=FexRss&url=https%3a%2f%2fnews.example.org%2fcafé%3fid%3d7&c=1",
    ],
)
def test_links_to_one_page(url):
    assert canonical_url(url) == "news.example.org/café?id=7"


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("AT&T & P&G: R&D&nbsp;cut&#8230; &euro;4m &copy", "AT&T & P&G: R&D cut… €4m &copy"),
        ("Margin <2% as debt >4bn", "Margin <2% as debt >4bn"),
        ("Zorvex <ZVX.AS> falls", "Zorvex <ZVX.AS> falls"),
        ("<![CDATA[Kwelder <KWL> & co: a<b and c>d]]>", "Kwelder <KWL> & co: a<b and c>d"),
        ("Fine for <b>Zorvex</b><br>and more", "Fine for Zorvex and more"),
        ('&lt;span class="x"&gt;Zorvex&lt;/span&gt; falls', "Zorvex falls"),
        ("&lt;![CDATA[Zorvex falls]]&gt;", "Zorvex falls"),
        ("L&amp;amp;amp;#x27;action&#146;s &amp;eacute;t&amp;eacute;", "L'action’s été"),
        ("Zor\x00vex&#8; cuts\x0bjobs\x1b", "Zorvex cuts jobs"),
        ("« Déficit » à Paris".encode().decode("cp1252"), "« Déficit » à Paris"),
        ("“Krul” en ‘quote’ – SOCIÉTÉ\xa0: 漢 🚀", "“Krul” en ‘quote’ – SOCIÉTÉ : 漢 🚀"),
        ("Kwel\xadder\u200b\n   daalt", "Kwelder daalt"),
    ],
)
def test_titles_come_through(written, title):
    assert titles(feed(f"<title>{written}</title>", "<title>Next</title>")) == [title, "Next"]


@pytest.mark.parametrize("declared", ["", "utf-8", "ISO-8859-1", "windows-1252", "utf-16", "nonsense"])
@pytest.mark.parametrize("actual", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_wrong_declaration(declared, actual):
    title = "Déficit “record” à 5 €"
    head = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    assert titles((head + rss((title, "a"))).encode(actual)) == [title]


def test_a_rarer_encoding_and_a_stray_byte():
    head = '<?xml version="1.0" encoding="ISO-8859-15"?>'
    assert titles((head + rss(("Œuvre à 5 €", "a"))).encode("iso-8859-15")) == ["Œuvre à 5 €"]
    assert titles(rss(("Société ”", "a"), ("Caf?", "b")).encode().replace(b"?", b"\xe9")) == [
        "Société ”",
        "Café",
    ]


def test_broken_structure_costs_no_item():
    items = ("<description><p>a<br>b <img src=x></description><title>One</title>", "<title>Two</title>")
    assert titles("<br /><b>Warning</b>: PHP\n" + feed(*items) + "\0<script>x</script>") == ["One", "Two"]
    assert titles(feed("<title>One</title>", "<title>Two and a half</title>")[:-35]) == ["One"]


@pytest.mark.parametrize(
    "damage",
    [
        "<note kind=x>a</note>",
        '<note a="1" a="2" b="a "quoted" word" c="1<2">a</note>',
        "<note>a</note><note>b",
        "<note>a</note></note></rss>",
        "<note><![CDATA[a</note>",
        "<note><!-- a</note>",
        "<note><video controls><source src='a'></video></div></note>",
        '<enclosure url="a">',
        "<Note>a</NOTE>",
        "<x:note/>" * 200 + "&",
    ],
    ids=range(10),
)
def test_a_damaged_element_costs_no_field(damage):
    items = [f"{damage}<title>K&amp;M <![CDATA[{n}]]></title><link>/{n}</link>" for n in range(3)]
    assert [(r.title, r.url[-2:]) for r in records(feed(*items))] == [(f"K&M {n}", f"/{n}") for n in range(3)]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"<>&\"'=/ a", "<a", "</a>", "<a>", "]]>", "<?", "<!", "<a:b:c/>", "&#0;"])))
def test_junk_in_one_item_costs_no_title(parts):
    junk = "".join(parts)
    assert titles(feed(f"<title>One</title><note>{junk}</note>", "<title>Two</title>")) == ["One", "Two"]


def test_end_tags_that_are_missing_and_tags_in_capitals():
    whole = rss(("One", "1"), ("Two", "2"))
    for damaged in (
        whole.replace("</item>", ""),
        whole.replace("</title>", ""),
        whole.replace("item>", "ITEM>").replace("title>", "Title>"),
    ):
        assert records(damaged) == records(whole)


def test_a_title_from_another_namespace_stands_in():
    items = ("<title/><dc:title>One</dc:title>", "<media:title>Two</media:title>")
    assert titles(feed(*items, "<media:title>Photo</media:title><title>Three</title>")) == [
        "One",
        "Two",
        "Three",
    ]


def test_entities_never_expand(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE rss [<!ENTITY a "boom"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "{secret.as_uri()}">]>'
    assert titles(doctype + feed("<title>x &b; &c;</title>")) == ["x &b; &c;"]


def test_size_limits():
    with pytest.raises(SourceError, match="larger than"):
        document(gzip.compress(b" " * 2**23))
    with pytest.raises(SourceError, match="tags"):
        document("<rss>" + "<a/>" * 1_000_001)


def test_links():
    found = records(
        feed(
            "<title>A</title><link>/a?x=1&copy=2&amp;amp;y=3</link>",
            "<title>B</title><link>javascript:alert(1)</link>",
            "<title>C</title><guid>https://news.example.org/c</guid>",
        )
    )
    assert [r.url for r in found] == [
        "https://feeds.example.org/a?x=1&copy=2&y=3",
        None,
        "https://news.example.org/c",
    ]


def test_headlines_that_share_a_link_stay_apart_and_repeats_do_not():
    found = records(rss(("One", "live#1"), ("Two", "live#2"), ("Three", "c"), ("Three", "c?utm_source=x")))
    assert [r.title for r in found] == ["One", "Two", "Three"] and len({r.id for r in found}) == 3


def test_the_source_is_the_publisher():
    assert records(rss(("A", "a")), name="Wire Economy")[0].source == "news.example.org"
    assert records(rss(("A", "a")), publisher="Wire")[0].source == "Wire"
    assert records((CASES / "aggregator-publisher-suffix.xml").read_bytes())[2].source == "Example Post"
    own = feed("<title>A</title><link>https://video.wire.example/a</link>", "<title>B</title>")
    own = own.replace("<channel>", "<channel><link>https://www.wire.example/</link>")
    assert [record.source for record in records(own)] == ["wire.example"] * 2
    assert records(feed("<title>A</title><News:Source>Post</News:Source>"))[0].source == "Post"


def test_a_search_engines_item_names_its_publisher_and_article():
    link = "http://www.bing.com/news/apiclick.aspx?ref=FexRss&amp;url=https%3a%2f%2fpost.example%2fa&amp;c=1"
    space = 'xmlns:News="https://www.bing.com/news/search?q=&quot;Société Z&quot;&amp;format=rss"'
    body = feed(f"<title>K&amp;M</title><link>{link}</link><News:Source>Post</News:Source>")
    (found,) = records(body.replace("<rss", f"<rss {space}"))
    assert (found.title, found.url, found.source) == ("K&M", "https://post.example/a", "Post")


def test_the_language():
    assert records(rss(("A", "a"), language="nl-BE"))[0].lang == "nl"
    assert records(rss(("A", "a"), language="en-US"), lang="fr")[0].lang == "fr"
    assert records(rss(("A", "a"), language=""))[0].lang is None


def test_atom_rdf_and_json_feed():
    atom = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:m="urn:m"
        xml:lang="fr" xml:base="https://x.example/">
        <entry><m:title>Photo</m:title><title type="xhtml"><div xmlns="urn:x">Un <i>titre</i></div></title>
        <link rel="replies" href="/no"/><link href="a"/>
        <updated>2026-03-10T08:15:00Z</updated></entry></feed>"""
    rdf = """<rdf:RDF xmlns:rdf="urn:rdf" xmlns="http://purl.org/rss/1.0/"><channel>
        <dc:language>fr</dc:language></channel>
        <item><title>Un titre</title><link>https://x.example/a</link>
        <dc:date>2026-03-10T09:15:00+01:00</dc:date></item></rdf:RDF>"""
    item = {"title": "Un titre", "url": "https://x.example/a", "date_published": "2026-03-10T08:15:00Z"}
    for body in (atom, rdf, json.dumps({"language": "fr", "items": [item, {"id": 2}, 3]})):
        assert [(r.title, r.url, r.lang, r.published_at) for r in records(body)] == [
            ("Un titre", "https://x.example/a", "fr", datetime(2026, 3, 10, 8, 15, tzinfo=UTC))
        ]


def test_sitemaps_come_newest_first():
    new, old = records(sitemap(("Oud", "a", "2026-03-01"), ("K&M", "b", "2026-03-02")).replace("&amp;", "&"))
    assert (new.title, old.title, new.source, new.lang) == ("K&M", "Oud", "Voorbeeldkrant", "nl")
    assert (new.keywords, new.genres) == (("beurs", "banken"), ("PressRelease", "Blog"))
    links = document(
        index(("/a", "2025-01-01"), ("/map-2025-06.xml", ""), ("file:///x", ""), ("/c", "2026-01-01"))
    ).links
    assert [link.url.rpartition("/")[2] for link in links] == ["c", "map-2025-06.xml", "a"]
    assert "plain sitemap" in document("<urlset><url><loc>https://x.example/a</loc></url></urlset>").problem


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("abK&'\"é€’ 5%", min_size=1).map(lambda text: "T" + text), max_size=4), st.booleans())
def test_escaped_or_not_a_title_is_kept(texts, escaped):
    items = [f"<title>{escape(t) if escaped else t}</title><link>/{n}</link>" for n, t in enumerate(texts)]
    assert titles(feed(*items)) == [" ".join(text.split()) for text in texts]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(sorted(EXPECTED)), st.integers(0, 900), st.integers(0, 40), st.binary(max_size=3))
def test_damage_gives_records_or_a_reason(name, start, length, junk):
    body = (CASES / name).read_bytes()
    try:
        found = records(body[:start] + junk + body[start + length :])
    except SourceError as error:
        assert str(error)
    else:
        assert all(record.id for record in found)
