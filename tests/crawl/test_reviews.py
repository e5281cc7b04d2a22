import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsvane.records import encode
from newsvane.settings.sources import Source
from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.detect import parse
from newsvane_spiders.parsers.document import Origin
from newsvane_spiders.parsers.ratings import read_rating
from newsvane_spiders.parsers.text import clean

URL = "https://reviews.example.org/zorvex"
MICRODATA = """<html lang="nl"><div itemscope itemtype="https://schema.org/Product">
<h1 itemprop="name">Lader</h1>
<meta itemprop="brand" content="Zorvex">
<div itemprop="review" itemscope itemtype="http://schema.org/Review">
<span itemprop="author" itemscope itemtype="https://schema.org/Person">
<b itemprop="name">Reviewer One</b></span>
<time itemprop="datePublished" datetime="2026-03-10T08:15:00Z">gisteren</time>
<p itemprop="reviewRating" itemscope><span itemprop="ratingValue">7,5</span>/
<span itemprop="bestRating">10</span></p>
<div itemprop="description">Snel<br>gele<b>verd</b>.</div></div></div>"""


def document(html, url=URL, **source):
    return parse(html.encode(), Origin(Source(url=URL, **source), url), 2**20)


def script(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return f'<script type="application/ld+json">{text}</script>'


def review(text, **more):
    return {"@type": "Review", "reviewBody": text, **more}


def test_microdata_without_the_reviewers_name():
    (found,) = document(MICRODATA).records
    assert (found.text, found.rating, found.rating_max, found.lang) == ("Snel geleverd.", 7.5, 10, "nl")
    assert (found.subject, found.source) == ("Zorvex Lader", "reviews.example.org")
    assert found.published_at == datetime(2026, 3, 10, 8, 15, tzinfo=UTC)
    assert b"Reviewer" not in encode(found)


def test_a_repeat_counts_once_and_two_people_twice():
    assert len(document(MICRODATA + script([review("Snel geleverd.")] * 2)).records) == 1
    found = document(script([review("Top!", author=name) for name in ("A", "B", "A")])).records
    assert len({record.id for record in found}) == len(found) == 2


def test_a_repeat_may_give_only_the_day():
    days = ("2026-03-10T21:00:00Z", "2026-03-10", "2026-03-12")
    found = document(script([review("Top!", datePublished=day) for day in days])).records
    assert [record.published_at.day for record in found] == [10, 12]


@pytest.mark.parametrize("text", ['They said "no", then "maybe"', 'A 27" screen', '"Service": none'])
def test_quotes_that_were_not_escaped(text):
    page = script([review("TEXT", reviewRating=2), review("Next", name="")]).replace("TEXT", text)
    assert [(r.text, r.rating) for r in document(page).records] == [(text, 2), ("Next", None)]


@settings(derandomize=True, deadline=None)
@given(st.text('a"\\/*,:]}[{ 1é').map(lambda text: f"T{text}T"), st.sampled_from([None, 2]))
def test_valid_json_is_never_mended(text, indent):
    page = script(json.dumps(review(text, tags=["a", None, "b", -1, "c", {}], ok=True), indent=indent))
    assert [record.text for record in document(page).records] == [clean(text)]


def test_a_review_keeps_its_id_on_the_next_page():
    page = script(review("Prima."))
    assert document(page).records[0].id == document(page, URL + "/page/2").records[0].id


def test_the_subject():
    graph = [{"@id": "#org", "name": "Zorvex", "review": [{"@id": "#a"}]}, review("A", **{"@id": "#a"})]
    page = script({"@graph": [*graph, review("B", itemReviewed={"@id": "#org"})]})
    assert [record.subject for record in document(page).records] == ["Zorvex", "Zorvex"]
    assert document(page, subject="Kwelder").records[0].subject == "Kwelder"


@pytest.mark.parametrize(
    "text",
    [
        '<!-- {"@type": "Review", "reviewBody": "It\\\'s // late, ]", } -->',
        '/* <![CDATA[ */ [{"@type": "schema:Review", /**/ "text": "It&#39;s // late, ]"},] /* ]]> */',
        '{"@type": "WebSite"}; {"name": "Zorvex", "review": {"description": "<p>It\'s //\tlate, ]</p>"}}',
        "{&quot;@type&quot;: &quot;Review&quot;, &quot;reviewBody&quot;: &quot;It's // late, ]&quot;}",
    ],
)
def test_dirty_json(text):
    assert [record.text for record in document(script(text) + script("[{" * 5000)).records] == [
        "It's // late, ]"
    ]


@pytest.mark.parametrize(
    ("text", "rating"),
    [
        ("3,5", (3.5, 1, 5)),
        ("8/10", (8, 1, 10)),
        ("Rated 4 out of 5 stars", (4, 1, 5)),
        ("4,5 étoiles sur 5", (4.5, 1, 5)),
        ("80%", (80, 0, 100)),
        ("★★★☆☆", (3, 1, 5)),
        ("stars stars-4", (4, 1, 5)),
        ("0", (0, 0, 5)),
        ("9", (None, None, None)),
        ("good", (None, None, None)),
    ],
)
def test_ratings(text, rating):
    assert read_rating(text) == rating


@pytest.mark.parametrize(
    "selectors",
    [
        {"review": ".r", "text": "p", "rating": "i::attr(data-n)", "date": "time", "next": "#more"},
        {"review": "//li", "text": "//p", "rating": "./i/@data-n", "date": ".//time", "next": "//a/@href"},
    ],
)
def test_selectors(selectors):
    block = '<li class="r"><p>{}</p><i data-n="{}"></i><time>3 maart 2026</time></li>'
    page = block.format("Goed", "8,5") + block.format("Slecht", 2) + '<a id="more" href="?p=2">…</a>'
    found = document(page, selectors=selectors, rating_max=10, lang="nl")
    assert [(r.text, r.rating, r.rating_max) for r in found.records] == [("Goed", 8.5, 10), ("Slecht", 2, 10)]
    assert found.records[0].published_at == datetime(2026, 3, 2, 23, tzinfo=UTC)
    assert found.links[0].url == URL + "?p=2"


def test_selectors_that_fail_say_so():
    assert "match no review" in document("<p>x</p>", selectors={"review": "li", "text": "p"}).problem
    with pytest.raises(SourceError, match="not valid"):
        document("<p>x</p>", selectors={"review": "li[", "text": "p"})


def test_pagination_stays_on_the_site():
    page = script(review("A"))
    assert document(page + '<a href="?page=2">Volgende ›</a>').links[0].url == URL + "?page=2"
    assert document(page + '<a rel="next" href="https://other.example/2">2</a>').links == []


def test_a_deep_page_is_read_or_refused_and_never_cut():
    assert len(document("<div>" * 400 + script(review("A"))).records) == 1
    with pytest.raises(SourceError, match="too deep"):
        document("<div>" * 5000 + script(review("A")))
