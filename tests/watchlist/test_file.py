import pytest

from newsvane import NewsvaneError, Watchlist
from newsvane.config.entries import Company
from newsvane.watchlist.coverage import Survey

BELVIX = Company(
    id="belvix-nv", name="Belvix NV", aliases=("BVX", "Belvix, Inc."), ticker="BLVX", group="Bière"
)


def load(tmp_path, text, name="watchlist.csv"):
    (tmp_path / name).write_text(text)
    return list(Watchlist.load(tmp_path / name).companies.values())


@pytest.mark.parametrize(
    "text",
    [
        'name,aliases,ticker,group\nBelvix NV,"BVX; Belvix, Inc.",BLVX,Bière\n',
        "Mijn lijst\n\nBedrijfsnaam;Andere namen;Symbool;Sector;Notitie\n"
        "Belvix NV;BVX, Belvix, Inc.;BLVX;Bière;x\n",
        "Secteur\tSociété\tAlias 1\tAlias 2\tMnémo\nBie\u0300re\t Belvix\u00a0NV \tBVX\tBelvix, Inc.\tBLVX\n",
        "Name;Alias;Ticker;Group\nBelvix NV;BVX;n/a;\nbelvix nv;Belvix, Inc.;BLVX;Bière\n",
    ],
)
def test_a_watchlist_as_people_save_it(tmp_path, text):
    assert load(tmp_path, text) == [BELVIX]


def test_what_exports_and_web_pages_leave_in_a_cell_is_taken_out(tmp_path):
    (company,) = load(tmp_path, "id,name,aliases\n101.0,<b>Belvix</b>&nbsp;,B&amp;V; **BVX**\n")
    assert company == Company(id="101", name="Belvix", aliases=("B&V", "BVX"))


def test_a_text_file_holds_a_name_on_each_line(tmp_path):
    companies = load(tmp_path, "# Banks\nBelvix, Inc.\n\nDorna\n", "names.txt")
    assert [company.id for company in companies] == ["belvix-inc", "dorna"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,ticker\nBelvix,B\n,D\n", "row 3 has no name"),
        ("name\n???\n", "row 2 .* no letter or digit"),
        ("name\n#REF!\n", "spreadsheet error"),
        ("name,id\nBelvix,1\nDorna,1\n", "row 3 .* which 'Belvix' has already"),
        ("name\n" + "x" * 201, "more than 200 characters"),
        ("Belvix\nDorna\n", 'no column is headed "name"'),
    ],
)
def test_a_broken_watchlist_says_where_and_why(tmp_path, text, cause):
    with pytest.raises(NewsvaneError, match=cause):
        load(tmp_path, text)


def test_short_forms_that_the_news_uses_are_suggested():
    survey = Survey(Watchlist(["BVX Dorna", "KorvelZanten", "Air Lumvo"]))
    survey.add(["BVX Dorna valt", "BVX schrapt banen", "Boete voor BVX", "Boete voor BVX", "Air is vuil"])
    survey.add(["Korvel groeit", "Zanten Motors failliet", "Zanten Motors verkocht"])
    report = [(each.hits, [(s.alias, s.hits) for s in each.suggestions]) for each in survey.report()]
    assert report == [(1, [("BVX", 2)]), (0, [("Korvel", 1)]), (0, [])]
