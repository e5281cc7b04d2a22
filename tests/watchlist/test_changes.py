import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from newsvane.config.entries import Company, Imported
from newsvane.watchlist.changes import plan_import


def row(name, id="", **fields):
    return Company(id=id, name=name, **fields)


class Topic:
    def __init__(self, *rows):
        self.entries = {Company: {}, Imported: {}}
        self.companies = self.entries[Company]
        self.load(*rows)

    def load(self, *rows, **options):
        changes = plan_import(list(rows), self.entries[Imported], self.companies, **options)
        for entry in changes.delete:
            del self.entries[type(entry)][entry.id]
        for entry in changes.put:
            self.entries[type(entry)][entry.id] = entry
        return changes


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        (row("Belvix"), row("BELVIX Group N.V."), True),
        (row("Belvix", ticker="BLVX"), row("Dorna", ticker="BLVX.AS"), True),
        (row("Belvix"), row("Dorna", aliases=("Belvix",)), True),
        (row("Belvix"), row("BelvixEnergies"), True),
        (row("Belvix Dorna"), row("Belvix"), True),
        (row("Bevlix"), row("Belvix"), True),
        (row("Belvix", id="7"), row("Dorna", id="7"), True),
        (row("Belvix", id="7"), row("Belvix"), True),
        (row("Belvix"), row("Dorna"), False),
        (row("ASM"), row("ASML"), False),
        (row("Bank of Dorna"), row("Bank of Korvel"), False),
    ],
)
def test_an_id_survives_a_rename_and_passes_to_no_other_company(before, after, same):
    topic = Topic(before, row("Other"))
    ids = set(topic.companies)
    topic.load(row("Other"), after)
    assert {company.name for company in topic.companies.values()} == {"Other", after.name}
    assert (set(topic.companies) == ids) == same


def test_a_new_company_does_not_take_a_renamed_ones_id():
    topic = Topic(row("Belvix", ticker="B"))
    topic.load(row("Dorna", ticker="B"))
    topic.load(row("Belvix"), row("Dorna", ticker="B"))
    assert {id: company.name for id, company in topic.companies.items()} == {
        "belvix": "Dorna",
        "belvix-2": "Belvix",
    }


def test_dashboard_edits_survive_an_import():
    topic = Topic(row("Belvix", aliases=("A", "B", "C")), row("Dorna"), row("Korvel"))
    topic.companies["belvix"] = replace(topic.companies["belvix"], aliases=("A", "B", "Mine"), group="Mine")
    topic.companies["mine"] = row("Mine", id="mine")
    del topic.companies["dorna"]
    changes = topic.load(row("Belvix", aliases=("B", "C", "New"), ticker="BLVX"), row("Dorna"))
    assert str(changes) == "0 added, 1 changed, 1 removed"
    assert topic.companies == {
        "belvix": row("Belvix", "belvix", aliases=("B", "Mine", "New"), ticker="BLVX", group="Mine"),
        "mine": row("Mine", "mine"),
    }


def test_the_followed_file_does_not_remove_what_came_from_another():
    topic = Topic()
    topic.load(row("Belvix"), by_hand=True)
    topic.load(row("Dorna"), spare_by_hand=True)
    assert set(topic.companies) == {"belvix", "dorna"}


NAMES = st.sampled_from(["Belvix", "Belvix NV", "Belvix Dorna", "Belvax", "Dorna", "Dorna Group", "Korvel"])
ROWS = st.builds(
    row, NAMES, aliases=st.lists(NAMES, max_size=1).map(tuple), ticker=st.sampled_from([None, "B"])
)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.lists(ROWS, unique_by=lambda company: company.name), max_size=4))
def test_without_edits_the_list_is_the_file_and_a_second_import_changes_nothing(files):
    topic = Topic()
    for rows in files:
        topic.load(*rows)
        assert {replace(company, id="") for company in topic.companies.values()} == set(rows)
        again = topic.load(*rows)
        assert again.put == again.delete == []
