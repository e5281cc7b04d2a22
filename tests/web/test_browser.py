"""The dashboard in Chromium, on the whole stack."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from newsvane_services.stack.kafka import LocalKafka
from newsvane_services.stack.redis import LocalRedis
from tests.support import Servers, consume, eventually, make_settings
from tests.support.commands import stop_roles
from tests.support.dashboard import Web
from tests.support.demo import Demo

UNNAMED = re.compile(r"- (?:link|button|textbox|searchbox|combobox|slider)(?::.*)?$", re.M)
HOSTILE = '<img src=x onerror="document.title=1"><script async>document.title=1</script >'
PAGES = [
    "/",
    "/alerts",
    "/trends",
    "/trends?window=1h&kind=reviews",
    "/watchlist",
    "/sources",
    "/score?text=Zandrik",
]
PAGES += [f"/{page}/zandrik" for page in ("companies", "watchlist", "thresholds")]


@pytest.fixture(scope="module")
def demo(servers, tmp_path_factory):
    settings = make_settings(servers, tmp_path_factory.mktemp("home"))
    with (
        Demo(settings) as demo,
        httpx.Client(base_url=f"{demo.url}/api/v1", trust_env=False, timeout=60) as api,
    ):
        demo.api = api
        # The newsroom has no stories of its own about these, which a test's headline might join.
        for name in ("Wexmoor", "Yarrowby", "Ploxen"):
            api.post("companies", json={"name": name}).raise_for_status()
        api.post("headlines", json="Ploxen holds its annual meeting").raise_for_status()
        eventually(lambda: api.get("mentions?company=ploxen").json()["items"])
        yield demo
    stop_roles(settings)


def test_a_newsroom_headline_appears_without_a_reload(demo, page):
    page.goto(demo.url)
    page.keyboard.press("/")
    page.keyboard.type("wexm")
    expect(page.locator("#ranking tbody tr")).to_have_count(1)
    page.evaluate("window.loadedOnce = true")
    title = "Wexmoor collapses into bankruptcy after huge fraud scandal"
    link = demo.add_headline(title)
    expect(page.locator("#alerts").get_by_role("link", name=title)).to_have_attribute("href", link)
    assert page.evaluate("window.loadedOnce")
    expect(page.get_by_label("Find a company")).to_be_focused()
    expect(page.locator("#spoken")).to_have_text(re.compile("New alert: Wexmoor"))


def test_a_tab_out_of_sight_counts_new_alerts_in_its_title(demo, page):
    def hide(hidden):
        page.evaluate(
            """value => {
                Object.defineProperty(document, "hidden", { value, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )

    page.clock.install()
    page.goto(f"{demo.url}/trends")
    with page.expect_response("**/api/v1/alerts?*"):
        hide(True)
    link = demo.add_headline("Yarrowby collapses into bankruptcy after huge fraud scandal")
    eventually(lambda: link in demo.api.get("alerts?company=yarrowby").text)
    page.clock.fast_forward(30_000)
    expect(page).to_have_title(re.compile(r"\(\d+\) Trends"))
    hide(False)
    expect(page).to_have_title("Trends · newsvane")


def test_hostile_text_stays_text(demo, page):
    company = demo.api.post(
        "companies", json={"name": f"Norbex {HOSTILE}", "aliases": ["Norbex"], "group": HOSTILE}
    )
    page.goto(f"{demo.url}/companies/{company.json()['id']}")
    title = f"Norbex fined for fraud {HOSTILE}"
    demo.api.post("headlines", json={"title": title, "url": "javascript:document.title=1", "source": HOSTILE})
    expect(page.locator("#headlines .title")).to_have_text(title)
    for path in (
        page.url.removeprefix(demo.url),
        "/?q=norbex",
        "/trends",
        "/watchlist",
        f"/score?text={title}",
    ):
        page.goto(demo.url + path)
        assert HOSTILE in page.locator("main").inner_text()
        assert page.locator("main img, main script, [href^=javascript]").count() == 0


def test_every_page_fits_a_phone_and_names_its_controls(demo, page):
    for path in PAGES:
        page.set_viewport_size({"width": 1280, "height": 800})
        assert page.goto(demo.url + path).ok
        assert page.locator("h1").count() == 1
        assert UNNAMED.findall(page.locator("body").aria_snapshot()) == [], path
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_one_click_corrects_a_label_and_the_article_is_scored_again(demo, page):
    title = "Aerovesk fined for fraud after fatal crash"
    demo.api.post("headlines", json={"title": title, "id": "to/correct"})
    page.goto(f"{demo.url}/companies/aerovesk")
    row = page.locator("#headlines li", has_text=title)
    expect(row.locator("mark").first).to_be_visible()
    row.get_by_role("button", name="Correct to positive").press("Enter")
    expect(row).to_contain_text(re.compile(r"Positive\s+Corrected"))

    def labels():
        versions = [each for each in consume(demo.settings, "scored.headlines") if each["id"] == "to/correct"]
        return [each["companies"][0]["label"] for each in sorted(versions, key=lambda each: each["rev"])]

    eventually(lambda: labels()[-1] == "positive")
    expect(row.locator("button:focus")).to_have_count(1)
    row.get_by_role("button", name="Undo").click()
    expect(row).to_contain_text("Negative")
    assert row.evaluate("row => row.contains(document.activeElement)")


def test_a_company_is_added_edited_muted_tuned_and_removed(demo, page):
    page.goto(f"{demo.url}/watchlist")
    page.get_by_label("Name").fill("Ulmark")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Edit Ulmark").click()
    page.get_by_label("Aliases").fill("Ulmark, Inc.\n\nULM Bank")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#headlines")).to_contain_text("No source has mentioned Ulmark")
    assert demo.api.get("companies/ulmark").json()["aliases"] == ["Ulmark, Inc.", "ULM Bank"]

    page.get_by_label("Compare with").select_option("zandrik")
    expect(page.locator("#rivals > table")).to_contain_text("Zandrik")
    page.get_by_text("Mute", exact=True).press("Enter")
    page.get_by_role("button", name="For a day").click()
    page.get_by_role("button", name="Unmute").click()
    expect(page.locator("#muted")).to_have_count(0)

    page.get_by_role("link", name="Threshold").click()
    page.wait_for_load_state()
    page.get_by_label("Threshold to try").press("ArrowLeft")
    page.get_by_role("button", name="Save −0.55").click()
    expect(page.locator("#trial")).to_contain_text("Now, at −0.55")

    page.goto(f"{demo.url}/watchlist/ulmark")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove").click()
    page.wait_for_url("**/watchlist")
    assert demo.api.get("companies/ulmark").status_code == 404


def test_the_box_scores_as_you_type_and_the_theme_is_kept(demo, page):
    page.goto(f"{demo.url}/score")
    page.get_by_label("A headline").fill("Zandrik fined for fraud")
    expect(page.locator("#result")).to_contain_text(re.compile(r"For Zandrik\s+↓ Negative"))
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"


def test_a_reader_signs_in_under_a_proxys_path(serve, page):
    web = {"token": "all-rights", "read_token": "only-looks", "public_url": "https://example.org/news"}
    with serve(web=web) as web:
        assert web.get("alerts").status_code == 401
        page.goto(f"{web.url}/news/companies/acme?window=24h")
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_text("That is not this server's token.")).to_be_visible()
        assert "401" in page.errors.pop()
        page.get_by_label("Token").fill("only-looks")
        page.keyboard.press("Enter")
        page.wait_for_url("**/news/companies/acme?window=24h")
        assert page.locator("main [data-method]").count() == 0
        assert page.locator("[href^='/']:not([href^='/news/'])").count() == 0
        assert page.evaluate("document.cookie") == ""
        assert page.request.delete(f"{web.url}/news/api/v1/companies/acme").status == 403
        assert (
            page.request.get(f"{web.url}/news/login?next=//other.example", max_redirects=0).headers[
                "location"
            ]
            == "/news/"
        )
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url("**/news/login")
        assert page.request.get(f"{web.url}/news/api/v1/alerts").status == 401
        page.close()  # Before its server goes.


def test_an_outage_is_shown_and_the_page_recovers_by_itself(page, tmp_path):
    kafka, redis = LocalKafka(tmp_path / "kafka"), LocalRedis(tmp_path / "redis")
    settings = make_settings(Servers(kafka.address, redis.url), tmp_path / "home")
    web = Web(settings, ready=False)
    main = page.locator("main")
    with web.role:
        page.goto(web.url)
        expect(main).to_contain_text(re.compile("Kafka is not available.*Redis is not available", re.S))
        assert [web.get(path).status_code for path in ("/healthz", "alerts", "companies")] == [503] * 3
        with kafka, redis:
            expect(main).to_contain_text("Add the companies to watch")
            web.post("companies", json={"name": "Acme"}).raise_for_status()

            redis.kill()
            expect(main).to_contain_text("Redis is not available")
            redis.start()
            expect(page.locator("#ranking")).to_contain_text("Acme")
            assert web.get("/healthz").is_success

            kafka.kill()
            expect(main).to_contain_text("Kafka is not available")
            expect(page.locator("#ranking")).to_contain_text("Acme")
            assert web.post("headlines", json=["Lost?"]).status_code == web.get("/healthz").status_code == 503
        assert "Traceback" not in web.role.output
    expect(page.get_by_text("The server does not answer")).to_be_visible()
    page.close()
    page.errors[:] = [error for error in page.errors if not error.startswith("Failed to load resource")]
