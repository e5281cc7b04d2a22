import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsvane import Watchlist
from newsvane.config.entries import Company
from newsvane.folding import fold


def found(watched, text):
    return [text[m.start : m.end] for m in Watchlist(watched).find_all([text])]


@pytest.mark.parametrize(
    ("name", "text", "span"),
    [
        ("Heineken N.V.", "Heineken brouwt minder", "Heineken"),
        ("Heineken", "Winst HEINEKEN N.V. daalt", "HEINEKEN"),
        ("Belvix Group, Inc. (Delaware)", "belvix falls", "belvix"),
        ("Société Générale", "Societe generale condamnée", "Societe generale"),
        ("Nestle", unicodedata.normalize("NFD", "😀 Ça: Nestlé, ﬁn"), "Nestle\u0301"),
        ("Soeurvix", "Œuvre ﬁnie chez Sœurvix", "Sœurvix"),
        ("Airbus", "Le patron d’Airbus part", "Airbus"),
        ("Belvix", "Belvix's chief quits", "Belvix"),
        ("Belvix", "Ex-Belvix-piloten staken", "Belvix"),
        ("Dorvak", "Dorvaks topman vertrekt", "Dorvaks"),
        ("L'Oréal", "Loreal recule", "Loreal"),
        ("AkzoNobel", "Akzo  Nobel schrapt banen", "Akzo  Nobel"),
        ("Air France-KLM", "Air France - KLM cuts", "Air France - KLM"),
        ("Belvix & Dorna", "Belvix and Dorna sued", "Belvix and Dorna"),
        ("H&M", "Grève chez H & M", "H & M"),
        ("Booking.com", "Boete voor Booking.com", "Booking.com"),
        ("Газпром", "Акции ГАЗПРОМ упали", "ГАЗПРОМ"),
        ("Belvix", "Belvixen and Superbelvix", None),
        ("H&M", "H.M. de koningin", None),
        ("Canal+", "Le Canal est gelé", None),
        ("Belvix Dorna", "Belvix, Dorna fall", None),
        ("Canal+", "Grève à Canal + jeudi", "Canal"),
        ("Bol.com", "Storing bij bol.com", "bol.com"),
        ("Belvix", "$BELVIX drops", "BELVIX"),
    ],
)
def test_how_the_news_writes_a_name(name, text, span):
    assert found([name], text) == ([span] if span else [])


@pytest.mark.parametrize(
    ("ticker", "text", "hit"),
    [
        ("BLVX", "$blvx drops", True),
        ("AMS:BLX", "Brewer (BLX) drops", True),
        ("BLVX.AS", "BLVX.AS drops", True),
        ("ON", "Chipmaker (NASDAQ: ON) drops", True),
        ("ON", "Nasdaq on track, ON AIR", False),
        ("SNOW", "Cloud firm (SNOW) drops", True),
        ("SNOW", "SNOW: roads closed by snow", False),
        ("A", "$A drops", True),
        ("A", "A drop of $5", False),
        ("GDP", "GDP shrinks", False),
    ],
)
def test_tickers(ticker, text, hit):
    assert bool(found([Company(id="b", name="Belvix", ticker=ticker)], text)) == hit


def test_the_longest_name_wins_and_each_company_matches_once():
    watched = ["Belvix", "Belvix Dorna", "Dorna", "Korvel"]
    assert found(watched, "Korvel Belvix Dorna sues Korvel, Dorna") == ["Korvel", "Belvix Dorna", "Dorna"]


def test_a_name_as_typed_beats_another_companys_short_form():
    watchlist = Watchlist(["Belvix Holding N.V.", "Belvix N.V."])
    matches = watchlist.find_all(["Belvix falls", "Belvix Holding falls"])
    assert [match.company.name for match in matches] == ["Belvix N.V.", "Belvix Holding N.V."]


def test_a_name_does_not_run_from_one_text_into_the_next():
    matches = Watchlist(["Belvix Dorna", "Dorna"]).find_all(["Up: Belvix", "", "Dorna falls"])
    assert [match[:3] for match in matches] == [(2, 0, 5)]


def test_require_and_exclude():
    delta = Company(id="delta", name="Delta", require=("air lines", "flights"), exclude=("Mékong",))
    texts = ["Delta cancels FLIGHTS", "Delta cancels", "Flights to the Mekong Delta", "Delta flightsim"]
    assert [match.row for match in Watchlist([delta]).find_all(texts)] == [0]


NOISE = st.text("aé œß😀ﬁ-.,'\n\0\u0301\u00ad字İ\x01", max_size=10) | st.text(max_size=6)
NOISY = Watchlist(["Bœlvix Dörna"])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(NOISE, st.sampled_from(["BŒLVIX  dorna", "Boelvix-Do\u0308rna\u0301", ""]), NOISE)))
def test_offsets_are_code_points_of_the_original_whatever_surrounds_the_name(parts):
    texts = [f"{before} {name} {after}" for before, name, after in parts]
    matches = NOISY.find_all(texts)
    expected = [
        (row, len(lead) + 1, len(lead) + 1 + len(name)) for row, (lead, name, _) in enumerate(parts) if name
    ]
    assert [match[:3] for match in matches] == expected
    assert all(fold(texts[m.row][m.start : m.end]) == "boelvix dorna" for m in matches)
