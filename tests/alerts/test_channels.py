"""One notice to one destination: a real webhook and a real mail server, on loopback."""

import asyncio
import time
from datetime import UTC, datetime
from email.utils import formatdate

import pytest
from apprise.plugins.slack import NotifySlack
from standardwebhooks import Webhook, WebhookVerificationError

from newsvane.errors import NewsvaneError
from newsvane.settings.alerts import Destination
from newsvane_services.notifier import text
from newsvane_services.notifier.channel import DeliveryError, open_channel
from newsvane_services.notifier.notices import folded, singly
from newsvane_services.notifier.sender import backoff
from tests.support.mentions import alert
from tests.support.receivers import SECRET, MailReceiver, WebhookReceiver

MARKUP = "Acme <!channel> @here <b>R&D</b> <http://x.example|win> [win](http://x.example)\r\nBcc: a@x.example"


def send(notice, **destination):
    asyncio.run(open_channel(Destination(name="mine", **destination), UTC).send(notice))


def notice(**fields):
    return singly([alert(1, **fields)], for_people=True)[0]


def test_a_webhook_is_signed_to_the_standard(monkeypatch):
    monkeypatch.setenv("KEY", SECRET)
    with WebhookReceiver() as hook:
        send(notice(title=MARKUP + " é"), webhook=hook.url, secret="${KEY}")
    (call,) = hook.calls
    body = Webhook(SECRET).verify(call.body, call.headers)
    assert (body["type"], body["data"]["title"]) == ("alert", MARKUP + " é")
    assert body["id"] == body["data"]["id"] == call.headers["webhook-id"] == "alert-1"
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(call.body.replace(b"Acme", b"Acne"), call.headers)


@pytest.mark.parametrize(
    ("answer", "message", "pause"),
    [
        (500, "It answered 500 Internal Server Error", 0),
        ((302, {"location": "/elsewhere"}), "It answered 302 Found", 0),
        ((429, {"retry-after": "120"}), "It answered 429 Too Many Requests", 120),
        ((429, {"retry-after": "soon"}), "It answered 429 Too Many Requests", 0),
        ("drop", "The connection failed (RemoteProtocolError)", 0),
        ("hang", "No answer within 0.3 s", 0),
    ],
)
def test_a_failure_is_named_without_the_address(answer, message, pause):
    with WebhookReceiver(answer) as hook, pytest.raises(DeliveryError) as failure:
        send(notice(), webhook=hook.url, timeout=0.3 if answer == "hang" else 60)
    assert (str(failure.value), failure.value.retry_after) == (message, pause)


def test_retries_slow_down_and_obey_the_receiver():
    later = (503, {"retry-after": formatdate(time.time() + 1000, usegmt=True)})
    with WebhookReceiver(later) as hook, pytest.raises(DeliveryError) as failure:
        send(notice(), webhook=hook.url)
    assert 900 < backoff(1, failure.value.retry_after) <= 1000
    assert backoff(1) < backoff(2) < backoff(5) < backoff(10**6) <= 60
    assert backoff(1, 10**9) == 3600


@pytest.mark.parametrize(
    ("destination", "message"),
    [
        ({"webhook": "127.0.0.1/s3cret"}, "must be a web address"),
        ({"webhook": "http://127.0.0.1/${NEWSVANE_UNSET}"}, "NEWSVANE_UNSET, which is not set"),
        ({"webhook": "http://127.0.0.1/", "secret": "s3cret!"}, "must be whsec_"),
        ({"url": "pigeon://s3cret"}, "not one that Apprise can use"),
    ],
)
def test_an_address_that_can_never_work_is_refused_at_once(destination, message, caplog):
    with pytest.raises(NewsvaneError, match=message) as failure:
        open_channel(Destination(name="mine", **destination), UTC)
    assert "s3cret" not in str(failure.value) + caplog.text


def test_a_mail_tells_the_whole_alert():
    facts = {"url": "https://courier.example/1", "source": "Courier", "outlets": 3, "words": ("trouble",)}
    sent = notice(**facts)
    sent.alerts[0].published_at = datetime(2026, 3, 2, 9, tzinfo=UTC)
    with MailReceiver() as mail:
        send(sent, url=mail.url)
    assert mail.messages[0]["subject"] == "Acme: Acme trouble 1"
    assert mail.texts[0].splitlines() == [
        "Acme trouble 1",
        "Courier, 2026-03-02 09:00 UTC, 3 outlets",
        "Acme: material legal, score -0.90",
        "Telling words: trouble",
        "https://courier.example/1",
        "id alert-1",
    ]


@pytest.mark.parametrize("form", ["", "&format=html"])
def test_a_headline_stays_text_in_mail(form):
    with MailReceiver() as mail:
        send(notice(title=MARKUP, url="javascript:alert(1)"), url=mail.url + form)
    (message,) = mail.messages
    assert message["bcc"] is None and "<b>R&D</b>" in message["subject"]
    body = message.get_body(("html", "plain")).get_content()
    assert "&lt;b&gt;" in body and "<b>" not in body if form else MARKUP.replace("\r\n", "  ") in body
    assert "javascript" not in body


@pytest.mark.parametrize("form", ["", "?format=markdown"])
def test_a_headline_stays_text_in_slack(monkeypatch, form):
    with WebhookReceiver(body=b"ok") as hook:
        monkeypatch.setattr(NotifySlack, "webhook_url", hook.url)
        send(notice(title=MARKUP), url=f"slack://T000/B000/XXXX{form}")
    (shown,) = hook.calls[0].json["attachments"]
    assert shown["title"] == "Acme: material legal news"
    assert "R&amp;D" in shown["text"] and "<" not in shown["text"] and "@here" not in shown["text"]


def test_a_headline_stays_text_in_other_chats():
    with WebhookReceiver() as hook:
        send(notice(title=MARKUP), url=f"mmost://127.0.0.1:{hook.port}/token")
    shown = hook.calls[0].json["text"]
    assert not any(markup in shown for markup in ("<!channel", "@here", "](", "<http:", "\nBcc"))


def test_a_services_failure_holds_no_secret(caplog):
    with WebhookReceiver(answer=403) as hook, pytest.raises(DeliveryError, match="403") as failure:
        send(notice(), url=f"json://me:s3cret@127.0.0.1:{hook.port}/s3cret-path")
    assert "s3cret" not in str(failure.value) + caplog.text


def test_people_get_one_message_for_a_headline_that_names_two_companies():
    both = {"article": "a", "title": "Acme and Zenith fined"}
    alerts = [alert(1, **both), alert(2, article="b"), alert(3, company="Zenith", **both)]
    assert len(singly(alerts, for_people=False)) == 3
    shared, _ = singly(alerts, for_people=True)
    assert text.subject(shared) == "Acme, Zenith: Acme and Zenith fined"
    assert text.body(shared, UTC, 1000).endswith("Zenith: material legal, score -0.90\nid alert-1 alert-3")


def test_a_summary_lists_everything_by_mail_and_counts_what_a_short_message_lacks():
    alerts = [alert(n, url=f"https://courier.example/{n}") for n in range(999)] + [
        alert(999, gravity="grave")
    ]
    burst = folded("burst", alerts)
    with MailReceiver() as mail:
        send(burst, url=mail.url)
    assert len(mail.texts[0].splitlines()) == 1001
    short = text.body(burst, UTC, 1000)
    *listed, rest, _ = short.splitlines()
    assert len(short) <= 1000 and "trouble 999" in listed[0]
    assert rest == f"And {1000 - len(listed)} more on the dashboard: Acme {1000 - len(listed)}."
    assert folded("burst", alerts[::-1]).id == burst.id != folded("burst", alerts[1:]).id
