import asyncio
import csv
import io
import re
from datetime import UTC, datetime, timedelta

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from newsvane import Scorer
from newsvane.errors import NewsvaneError
from newsvane.store.connection import open_store
from newsvane.store.health import SourceHealth, write_health
from newsvane_services.web.server import listen
from newsvane_services.web.wire import MAX_BATCH, MAX_BODY
from tests.support import consume, eventually
from tests.support.dashboard import as_scored, store_history
from tests.support.mentions import mention


def column(items, name="id"):
    return [item[name] for item in items]


def test_companies_are_ranked_by_what_is_getting_worse(web):
    companies = web.items("companies")
    assert column(companies) == ["borix", "célestor", "dunlow", "acme", "fennet", "a/b c?"]
    assert column(companies, "coverage")[:5] == [
        "bad_news",
        "no_bad_news",
        "quiet",
        "bad_news",
        "unmentioned",
    ]
    windows = companies[0]["windows"]
    assert windows["24h"] == {"count": 4, "negative": 4, "neutral": 0, "positive": 0, "mean_score": -0.75}
    assert windows["1h"]["count"] == 1
    assert (
        column(web.items("companies", q="CELLY")) == column(web.items("companies", q="celes")) == ["célestor"]
    )
    assert column(web.items("companies", group="food", sort="name")) == ["célestor", "dunlow"]
    assert web.get("companies/a%2Fb%20c%3F").json()["name"] == "Slash"
    assert web.get("companies/nobody").status_code == 404


def test_alerts_are_filtered_and_paged(web):
    alerts = web.items("alerts")
    assert len(alerts) == 10
    assert {"id", "company", "title", "url", "score", "risk", "gravity", "story"} <= set(alerts[0])
    assert column(alerts, "time") == sorted(column(alerts, "time"), reverse=True)
    first = web.get("alerts?limit=6").json()
    second = web.get(f"alerts?limit=6&cursor={first['next']}").json()
    assert (first["items"] + second["items"], second["next"]) == (alerts, None)
    assert web.items("alerts", risk="cyber") == web.items("alerts", gravity="grave") == alerts[:1]
    today = (datetime.now(UTC) - timedelta(hours=12)).isoformat()
    assert web.items("alerts", company="borix") == web.items("alerts", since=today) == alerts[:2]
    assert web.items("alerts", group="Food") == []
    assert web.get("alerts?company=Borix").status_code == web.get("events?company=Borix").status_code == 404
    assert web.items("alerts", q="FRAUD") == [web.get(f"alerts/{alerts[1]['id']}").json()]


def test_a_company_has_reasons_stories_and_a_series(web):
    mentions = web.items("mentions", company="borix")
    assert column(mentions, "reason") == ["under_threshold", "alerted", "same_story", "alerted"]
    fine = web.items("stories", company="borix")[-1]
    assert (fine["sources"], fine["alerted"]) == (["courier.example", "two.example"], True)
    assert web.items("mentions", company="borix", story=fine["id"]) == mentions[2:]
    (why,) = web.items("why", article="https://one.example/fine?utm_source=mail")
    assert why["decision"] == "alert"
    assert why["spans"]
    for window in ("24h", "7d", "30d"):
        assert sum(column(web.items("series", company="borix", window=window), "negative")) == 4


def test_trends_split_by_language_and_source(web):
    totals = {
        t["name"]: t["total"]["count"] for by in ("all", "lang", "source") for t in web.items("trends", by=by)
    }
    assert totals == {"all": 5, "en": 4, "nl": 1, "courier.example": 4, "two.example": 1}


def test_a_threshold_is_tried_and_then_saved(web):
    trial = web.get("thresholds/borix?value=-0.2").json()
    assert (trial["current"], len(trial["current_alerts"]), len(trial["tried_alerts"])) == (-0.5, 2, 3)
    added = web.get("/thresholds/borix?value=-0.2").text.partition('id="added"')[2].partition("</section>")[0]
    assert (added.count("<li>"), "Doubts over Borix" in added) == (1, True)
    web.put("thresholds/borix", json={"value": -0.2}).raise_for_status()
    assert web.get("thresholds/borix").json()["current_alerts"] == trial["tried_alerts"]
    assert web.put("thresholds/borix", json={"value": 0.5}).status_code == 422
    web.delete("thresholds/borix").raise_for_status()
    assert web.get("thresholds/borix").json()["current"] == -0.5


def test_a_trial_follows_the_history_and_counts_old_news_as_timely(web):
    assert web.get("thresholds/dunlow").json()["current_alerts"] == []
    now = datetime.now(UTC)
    found_late = replace(mention("Dunlow fined", -200, company="Dunlow", start=now), fetched_at=now)
    assert store_history(web.settings, [found_late])[0].reason == "too_old"
    assert column(web.get("thresholds/dunlow").json()["current_alerts"], "title") == ["Dunlow fined"]


def test_status_names_what_is_not_running(web):
    async def report():
        async with open_store(web.settings) as store:
            await write_health(store, [SourceHealth(url="http://127.0.0.1/feed", name="Feed", state="ok")])

    assert "crawler" not in str(web.get("status").json()["warnings"])
    asyncio.run(report())
    status = web.get("status").json()
    assert [warning.split()[1] for warning in status["warnings"]] == ["worker", "alerter", "crawler"]
    assert (status["problems"], column(web.items("sources"), "name")) == ({}, ["Feed"])


def test_an_edit_that_drops_the_company_hides_the_mention(web):
    first = mention("Slash chief resigns", company="Slash", start=datetime.now(UTC))
    first = replace(first, company=replace(first.company, id="a/b c?"))
    store_history(web.settings, [first])
    assert len(web.items("mentions", company="a/b c?")) == 1
    store_history(web.settings, [], [as_scored(first, rev="0002", title="Chief resigns", companies=())])
    assert web.items("mentions", company="a/b c?") == web.items("stories", company="a/b c?") == []


def test_score_is_the_scorers_and_headlines_reach_the_topic(web):
    titles = ["Acme fined for fraud", "Recordwinst voor Borix"]
    expected = Scorer(web.settings.home / "watchlist.csv").score(titles)
    for body in ({"items": titles}, [{"title": titles[0]}, {"text": titles[1]}]):
        scored = web.post("score", json=body).json()["items"]
        assert [c["score"] for s in scored for c in s["companies"]] == [
            s.companies[0].score for s in expected
        ]
    refused = web.post("headlines", json=["Never sent", " "])
    assert (refused.status_code, refused.json()["detail"]) == (422, "Headline 2: The title is empty.")
    assert web.post("headlines", json={"title": titles[0], "id": "mine"}).json() == {"ids": ["mine"]}
    assert consume(web.settings, "headlines", 1) == [{"title": titles[0], "id": "mine"}]
    eventually(lambda: web.get("status").json()["lag"] == 1)


def test_a_text_is_explained_for_each_company(web):
    reading = web.get("explain", params={"text": "Acme fined for fraud"}).json()
    assert column(reading["scored"]["companies"]) == ["acme"]
    assert reading["spans"]
    assert all(start >= len("Acme ") for start, _ in reading["company_spans"][0])
    assert web.get("explain?text=").status_code == 422


@pytest.mark.parametrize("path", ["score", "headlines"])
def test_bodies_and_batches_have_limits(web, path):
    assert web.post(path, json=["a"] * (MAX_BATCH + 1)).status_code == 413
    assert web.post(path, content=b" " * (MAX_BODY + 1)).status_code == 413
    assert web.post(path, content=iter([b" " * MAX_BODY, b"{}"])).status_code == 413
    for body in (b"", b"\xff", b'"\\ud800"', b"[" * 100_000, b'{"title": 1}'):
        assert web.post(path, content=body).status_code == 422


def test_the_guard_stands_before_every_route(web):
    for path in ("/", "alerts", "/static/app.js", "/nowhere"):
        assert web.get(path, headers={"host": "other.example"}).status_code == 403
        assert web.get(path).headers["content-security-policy"].startswith("default-src 'none';")
    refused = web.post("mutes", json={"company": "acme"}, headers={"origin": "https://other.example"})
    assert (refused.status_code, web.items("mutes")) == (403, [])
    assert 'route="/api/v1/alerts"' in web.get("/metrics").text


def test_edits_survive_the_file_and_a_broken_file_is_reported(web):
    assert web.post("companies", json={"name": " =Gorvat  N.V. "}).json()["id"] == "gorvat-n-v"
    assert "already" in web.post("companies", json={"name": "ACME"}).json()["detail"]
    assert "no name" in web.post("companies", json={"name": " "}).json()["detail"]
    web.put("companies/fennet", json={"name": "Fennet Group", "aliases": ["FG", ""]}).raise_for_status()
    web.post("mutes", json={"company": "dunlow", "hours": 1}).raise_for_status()
    assert web.get("companies/dunlow").json()["muted_until"]
    web.delete("companies/dunlow").raise_for_status()
    assert web.items("mutes") == []

    file = web.settings.home / "watchlist.csv"
    file.write_text(file.read_text() + "Halbrook,,,\n")
    eventually(lambda: web.items("companies", q="halbrook"))
    names = column(web.items("companies", sort="name"), "name")
    assert names == ["Acme", "Borix", "Célestor", "Fennet Group", "=Gorvat N.V.", "Halbrook", "Slash"]
    file.write_text("name,group\n#REF!,Tools\n")
    eventually(lambda: "#REF!" in web.get("/").text)
    assert column(web.items("companies", sort="name"), "name") == names


def test_competitors_are_the_chosen_one_and_the_busiest_of_the_group(web):
    for name in ("Aaltra", "Abvex", "Adrion"):
        web.post("companies", json={"name": name, "group": "TOOLS"}).raise_for_status()

    def compared(query):
        card = web.get(f"/companies/acme{query}").text.partition('id="rivals"')[2].partition("</section>")[0]
        return re.findall(r'href="/companies/(\w+)"', card)

    assert compared("") == ["acme", "borix", "aaltra", "abvex"]
    assert compared("?against=fennet") == ["acme", "fennet", "borix", "aaltra"]


def test_exports_hold_what_the_api_does(web):
    def rows(path):
        return list(csv.DictReader(io.StringIO(web.get(f"export/{path}").content.decode("utf-8-sig"))))

    web.post("companies", json={"name": "@Ixtal"}).raise_for_status()
    assert column(rows("companies.csv?q=ixtal"), "name") == ["'@Ixtal"]
    assert column(rows("alerts.csv")) == column(web.items("alerts"))
    assert column(rows("mentions.csv?company=borix"), "score") == ["-0.3", "-0.9", "-0.9", "-0.9"]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(
        [
            "",
            "alerts",
            "trends",
            "watchlist",
            "sources",
            "score",
            "companies/borix",
            "thresholds/borix",
            "login",
        ]
    ),
    st.dictionaries(
        st.sampled_from(
            ["q", "group", "cursor", "since", "text", "story", "against", "value", "window", "next", "self"]
        ),
        st.text() | st.sampled_from(["0", "999", "nan", "-0.5", "1h", "acme", "0001-01-01T00:00:00+23:00"]),
        max_size=2,
    ),
)
def test_no_address_breaks_a_page(web, page, query):
    assert web.get(f"/{page}", params=query).status_code in (200, 303, 422)


def test_a_port_in_use_is_named(web):
    port = web.url.rpartition(":")[2]
    with pytest.raises(NewsvaneError, match=f"port {port}"):
        listen("127.0.0.1", int(port))


def test_generated_requests_get_no_server_error(web):
    schema = schemathesis.openapi.from_dict(web.get("/openapi.json").json())
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) > 25

    @settings(
        max_examples=12,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    def call(known, case):
        # Every other request names a real company, or few would get past the 404.
        for place in (case.query, case.path_parameters, case.body) if known else ():
            if isinstance(place, dict):
                place.update({name: "borix" for name in ("id", "company") if name in place})
        case.call_and_validate(base_url=web.url, checks=[not_a_server_error, response_schema_conformance])

    for operation in sorted(operations, key=lambda each: each.method == "delete"):
        if not operation.path.endswith("/events"):  # It never ends.
            cases = operation.as_strategy() | operation.as_strategy(schemathesis.GenerationMode.NEGATIVE)
            given(st.booleans(), cases)(call)()
