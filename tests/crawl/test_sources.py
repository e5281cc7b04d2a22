from urllib.parse import parse_qs, urlsplit

import pytest

from newsvane.config.entries import Company
from newsvane.errors import NewsvaneError
from newsvane.settings import Settings
from newsvane.settings.sources import CrawlSettings, Source
from newsvane_spiders.sources.listed import Shard, listed_sources
from newsvane_spiders.sources.lists import read_list
from newsvane_spiders.sources.search import search_sources
from newsvane_spiders.sources.typed import parse_since, source_for

WIRE = Source(url="https://news.example.org/rss?a=1&b=2", name="K&M", lang="nl", timezone="Europe/Brussels")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.opml",
            '<opml><body><outline text="Folder" language="nl" timezone="Europe/Brussels">'
            '<outline title="K&M" xmlurl="https://news.example.org/rss?a=1&b=2"/></outline></body></opml>',
        ),
        (
            "a.csv",
            "Bronnen\n\nNaam;Taal;Tijdzone;URL\nK&M;Nederlands;europe/brussels;news.example.org/rss?a=1&b=2\n",
        ),
    ],
)
def test_lists_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8-sig")
    assert read_list(tmp_path / name) == [WIRE]


def test_an_outline_with_unescaped_quotes_costs_no_source(tmp_path):
    outlines = "".join(
        f'<outline text="The "Wire"" description="<b>News</b>" xmlUrl="https://x.example/{n}?a&#38;b"/>'
        for n in range(2)
    )
    (path := tmp_path / "a.opml").write_text(f"<opml><body>{outlines}</body></opml>")
    assert read_list(path) == [Source(url=f"https://x.example/{n}?a&b", name='The "Wire"') for n in range(2)]


def test_cells_as_people_type_them(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        'url,type,taal,naam\nx.example,Avis.,ＦＲ,"Le\n Fil\0"\n', "utf-8"
    )
    assert read_list(path) == [Source(url="https://x.example", kind="reviews", lang="fr", name="Le Fil")]


def test_a_source_in_the_settings_may_be_only_an_address():
    assert CrawlSettings(sources=[WIRE.url]).sources == (Source(url=WIRE.url),)


def test_a_bad_row_is_named_and_costs_no_other(tmp_path, caplog):
    (path := tmp_path / "a.csv").write_text("url\nftp://x.example/a\nhttps://x.example/b\n")
    assert [source.url for source in read_list(path)] == ["https://x.example/b"]
    assert "row 2: url must be an http" in caplog.text


@pytest.mark.parametrize(
    ("text", "words"),
    [("<opml><body><outline xmlUrl='https://x.example'/>", "breaks off"), ("hello", "not OPML")],
)
def test_a_broken_list(tmp_path, text, words):
    (tmp_path / "a.opml").write_text(text)
    with pytest.raises(NewsvaneError, match=words):
        read_list(tmp_path / "a.opml")


def test_the_starter_list_is_for_those_who_list_nothing(tmp_path):
    assert {source.lang for source in listed_sources(Settings(home=tmp_path))} == {"nl", "fr", "en"}
    assert listed_sources(Settings(home=tmp_path, crawl={"sources": []})) == []
    (tmp_path / "sources.csv").write_text(f"url\n{WIRE.url}\n")
    settings = Settings(home=tmp_path, crawl={"sources": [WIRE]})
    assert listed_sources(settings) == [WIRE]
    assert source_for(settings, WIRE.url, lang="fr", timezone=None) == WIRE.model_copy(update={"lang": "fr"})


@pytest.mark.parametrize("numbers", [(1, 2, 3), (0, 1, 2)])
def test_shards_split_by_host_without_overlap(numbers):
    shards = [Shard.parse(f"{number}/3") for number in numbers]

    def owners(path):
        return [[s.owns(Source(url=f"https://site{n}.example/{path}")) for s in shards] for n in range(60)]

    assert owners("a") == owners("b")
    assert all(sum(row) == 1 for row in owners("a")) and all(map(any, zip(*owners("a"), strict=True)))


@pytest.mark.parametrize(
    ("read", "text"),
    [(Shard.parse, "4/3"), (Shard.parse, "0/0"), (parse_since, "03/04/2026"), (parse_since, "2096-01-01")],
)
def test_bad_options(read, text):
    with pytest.raises(NewsvaneError):
        read(text)


def test_search_feeds_are_off_until_chosen():
    companies = [Company(id="k", name='Kwelder & "Molm" B.V.', aliases=("K&M",))]
    assert list(search_sources(companies, CrawlSettings())) == []
    sources = search_sources(companies, CrawlSettings(search=["bing", "google"], search_languages=["fr"]))
    queries = [parse_qs(urlsplit(source.url).query)["q"][0] for source in sources]
    assert queries == ['"Kwelder & Molm"', '"K&M"', '"Kwelder & Molm" OR "K&M"']
