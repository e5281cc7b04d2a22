import pytest
from pydantic import ValidationError

from newsvane.settings.web import WebSettings
from newsvane_services.web.access import COOKIE, SESSION_SECONDS, Access, Refusal
from tests.support import run_cli

TOKENS = {"token": "all-rights", "read_token": "only-looks"}
PROXIED = {"public_url": "https://example.org/news/"}
EXPOSED = {"host": "0.0.0.0", **TOKENS}
WRITER, READER = {"authorization": "Bearer all-rights"}, {"authorization": "bearer only-looks"}


def decide(settings, request, headers, now=0):
    outcome = Access(WebSettings(**settings)).decide(
        *request.split(), {"host": "localhost:8000"} | headers, now
    )
    return outcome.status if isinstance(outcome, Refusal) else outcome


@pytest.mark.parametrize(
    ("settings", "request_line", "headers", "outcome"),
    [
        ({}, "POST /api/v1/mutes", {}, "write"),
        ({}, "GET /", {"host": "[::1]:8000"}, "write"),
        ({}, "GET /", {"host": "other.example"}, 403),
        ({}, "GET /metrics", {"host": "other.example"}, 403),
        ({}, "GET /", {"host": "localhost.other.example"}, 403),
        ({}, "GET /", {"host": "other.example@localhost"}, 403),
        ({}, "GET /", {"host": "localhost:port"}, 403),
        ({}, "GET /", {"host": ""}, 403),
        ({}, "POST /api/v1/mutes", {"origin": "http://localhost:8000"}, "write"),
        ({}, "POST /api/v1/mutes", {"origin": "http://localhost:3000"}, 403),
        ({}, "POST /api/v1/mutes", {"origin": "null"}, 403),
        ({}, "GET /api/v1/alerts", {"origin": "https://other.example"}, 403),
        ({}, "GET /api/v1/alerts", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"}, 403),
        ({}, "GET /", {"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"}, 403),
        ({}, "GET /", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, "write"),
        (PROXIED, "POST /api/v1/mutes", {"host": "example.org", "origin": "https://example.org"}, "write"),
        (PROXIED, "POST /api/v1/mutes", {"origin": "https://example.org:443"}, "write"),
        (PROXIED, "POST /api/v1/mutes", {"host": "example.org", "origin": "http://example.org"}, 403),
        (TOKENS, "GET /api/v1/alerts", {}, 401),
        (TOKENS, "GET /openapi.json", {"authorization": "Bearer all-rightß"}, 401),
        (TOKENS, "GET /healthz", {}, None),
        (TOKENS, "POST /login", {"origin": "https://other.example"}, 403),
        (TOKENS, "DELETE /api/v1/companies/a", WRITER, "write"),
        (TOKENS, "DELETE /api/v1/companies/a", READER, 403),
        (TOKENS, "POST /api/v1/headlines", READER, 403),
        (TOKENS, "POST /api/v1/score", READER, "read"),
        (EXPOSED, "GET /", {"host": "192.0.2.7:8000"}, 401),
        (EXPOSED, "GET /", {"host": "other.example"}, 403),
        (EXPOSED, "GET /livez", {"host": "service:8000"}, None),
        (EXPOSED, "GET /api/v1/alerts", {"host": "service:8000", **READER}, "read"),
    ],
)
def test_who_may_do_what(settings, request_line, headers, outcome):
    assert decide(settings, request_line, headers) == outcome


def test_a_session_keeps_its_right_and_ends_with_time_or_its_token():
    access = Access(WebSettings(**TOKENS))
    session = access.sign_in("only-looks", now=0)
    cookie = {"cookie": f"{COOKIE}={session}"}
    assert "only-looks" not in session
    assert access.sign_in("wrong", now=0) is None
    assert decide(TOKENS, "GET /", cookie, now=SESSION_SECONDS - 1) == "read"
    assert decide(TOKENS, "GET /", cookie, now=SESSION_SECONDS) == 401
    assert decide(TOKENS | {"read_token": "another"}, "GET /", cookie) == 401
    assert decide(TOKENS, "GET /", {"cookie": f"{COOKIE}=9{session}"}) == 401


@pytest.mark.parametrize(
    "values",
    [{"read_token": "a"}, {"token": "a", "read_token": "a"}, {"token": ""}, {"public_url": "example.org"}],
)
def test_settings_that_would_mislead_are_refused(values):
    with pytest.raises(ValidationError):
        WebSettings(**values)


def test_a_network_address_needs_a_token(tmp_path):
    done = run_cli(tmp_path, "serve", "--host", "0.0.0.0", check=False)
    assert done.returncode == 1
    assert "NEWSVANE_WEB_TOKEN" in done.stderr
    assert "Traceback" not in done.stderr
