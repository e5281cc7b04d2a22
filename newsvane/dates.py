"""Reads dates as feeds, pages and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_MAX_LENGTH = 100
_MONTH_NAMES = (
    "jan january januari janv janvier",
    "feb febr february februari fév fev févr fevr février fevrier",
    "mar march mrt maa maart mars",
    "apr april avr avril",
    "may mei mai",
    "jun june juni juin",
    "jul july juli juil juill juillet",
    "aug august augustus aoû aou août aout",
    "sep sept september septembre",
    "oct october okt oktober octobre",
    "nov november novembre",
    "dec december déc décembre decembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_ZONE_HOURS = {
    "z ut utc gmt wet tu": 0,
    "cet met mez hnec bst west": 1,
    "cest cedt mest mesz mezt haec eet": 2,
    "eest msk": 3,
    "ist": 5.5,
    "hkt sgt awst": 8,
    "jst kst": 9,
    "aest": 10,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
    "adt": -3,
    "ast edt hae": -4,
    "est cdt hne": -5,
    "cst mdt": -6,
    "mst pdt": -7,
    "pst akdt": -8,
    "akst": -9,
    "hst": -10,
}
_ZONES = {
    name: timezone(timedelta(hours=hours)) for names, hours in _ZONE_HOURS.items() for name in names.split()
}
_REGIONS = {
    **dict.fromkeys(["heure de paris", "romance standard time"], "Europe/Paris"),
    **dict.fromkeys(["nederlandse tijd", "w. europe standard time"], "Europe/Amsterdam"),
    "et": "America/New_York",
    "ct": "America/Chicago",
    "mt": "America/Denver",
    "pt": "America/Los_Angeles",
}

# Most feeds' dates, to the letter. The shapes below read them too, at three times the cost.
_RFC_822 = re.compile(r"\w{3}, (\d\d) (\w{3}) (\d{4}) (\d\d:\d\d:\d\d) (?:([+-]\d{4})|GMT)")
_WORD = r"[^\W\d_]+"
_TIME = (
    r"(?:(?:[\s,|-]+(?:(?:at|om|à|a)\s+)?|t)(?P<hour>\d\d?)"
    r"(?:\s?[:.hu]\s?(?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?|\s?[hu]\b|(?=\s?(?:[ap]\.?m|uur)))"
    r"\s?(?:(?P<half>[ap])\.?m\b\.?|uur\b|u\b)?)?\s*(?P<zone>.*)"
)
# A weekday or "Publié le" is skipped unread: French "mar." is Tuesday, not March.
_LEAD = rf"(?:{_WORD}[.,:\s]+){{0,6}}?"
_YEAR = r"['’]?(?P<year>\d{4}|\d\d)(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:er|st|nd|rd|th|e)?"
_NUMERIC = re.compile(rf"{_LEAD}(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}{_TIME}", re.I)
_SHAPES = (
    re.compile(rf"{_LEAD}{_DAY}[.\s/-]*(?P<month>{_WORD})[.,\s/-]*{_YEAR}{_TIME}", re.I),  # RFC 822
    re.compile(rf"{_LEAD}(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d){_TIME}", re.I),
    re.compile(rf"{_LEAD}(?P<month>{_WORD})[.\s]+{_DAY}[,\s]+(?P<year>\d{{4}}){_TIME}", re.I),
    _NUMERIC,
)
_YEAR_LAST = re.compile(r"^(\D+\d\d?) (\d\d:\d\d.*) (\d{4})$")  # As C and Java print a date.
_OFFSET = re.compile(r"(?:[a-z]{2,4}\s?)?([+-])(\d\d?):?(\d\d)?(?:z|\s.*)?", re.I)
_EPOCH = re.compile(r"(\d{10})(?:\d{3}|\.\d+)?")
_ANY_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def parse_date(
    text: str, lang: str | None = None, zone: tzinfo = UTC, day_first: bool | None = None
) -> datetime | None:
    """The moment in UTC, or None. `zone` holds where the text names none.

    07/04/2026 is read day first unless `day_first` is False, or is unset for American English.
    """
    text = " ".join(text.split())
    if len(text) > _MAX_LENGTH:
        return None
    try:
        if epoch := _EPOCH.fullmatch(text):
            return datetime.fromtimestamp(int(epoch[1]), UTC)
        if (exact := _RFC_822.fullmatch(text)) and (month := _MONTHS.get(exact[2].lower())):
            text = f"{exact[3]}-{month:02}-{exact[1]}T{exact[4]}{exact[5] or 'Z'}"
        when = datetime.fromisoformat(text)
    except ValueError:
        if day_first is None:
            day_first = not _american(lang, zone)
        found = _spelled(text, lang, day_first)
        if found is None:
            return None
        when = found
    try:
        return (when if when.tzinfo else when.replace(tzinfo=zone)).astimezone(UTC)
    except OverflowError:
        return datetime.max.replace(tzinfo=UTC) if when.year > 1 else None


def day_first_of(text: str) -> bool | None:
    """What a date in digits proves of its order: True for 25/04/2026, False for 04/25/2026, else None."""
    day, month = _digits(text)
    return day > month if max(day, month) > 12 else None


def is_ambiguous(text: str) -> bool:
    """Whether the text is a date in digits that two orders read differently, such as 07/04/2026."""
    day, month = _digits(text)
    return day != month and max(day, month) <= 12


def _digits(text: str) -> tuple[int, int]:
    match = _NUMERIC.fullmatch(" ".join(text[:_MAX_LENGTH].split()))
    return (int(match["day"]), int(match["month"])) if match else (0, 0)


def _american(lang: str | None, zone: tzinfo) -> bool:
    tag = (lang or "").lower().replace("_", "-")
    return tag == "en-us" or (tag == "en" and not str(zone).startswith("Europe/"))


def _spelled(text: str, lang: str | None, day_first: bool) -> datetime | None:
    text = _YEAR_LAST.sub(r"\1 \3 \2", text)
    for shape in _SHAPES:
        if match := shape.fullmatch(text):
            try:
                return _assemble(match, day_first)
            except ValueError:  # Well formed, and no day of the calendar.
                return None
            except KeyError:  # A month or a zone that the tables lack.
                continue
    # Without a year it is junk, or relative ("yesterday") and so different at each reading.
    return _by_dateparser(text, lang, day_first) if _ANY_YEAR.search(text) else None


def _assemble(match: re.Match[str], day_first: bool) -> datetime:
    name = match["month"].lower()
    year, month, day = int(match["year"]), int(name) if name.isdigit() else _MONTHS[name], int(match["day"])
    if match.re is _NUMERIC and (month > 12 or (not day_first and day <= 12)):
        day, month = month, day
    if len(match["year"]) == 2:
        year += 2000 if year < 70 else 1900
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] in "pP")
    start = datetime(year, month, day, tzinfo=_zone(match["zone"].partition(" (")[0].strip("()[] ")))
    if hour == 24 and year < 9999:
        start, hour = start + timedelta(days=1), 0
    return start.replace(hour=hour, minute=minute, second=min(second, 59))


def _zone(text: str) -> tzinfo | None:
    if not text:
        return None
    if offset := _OFFSET.fullmatch(text):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    name = _REGIONS.get(text.lower(), text)
    if re.fullmatch(r"\w+(/\w+)+", name, re.A):
        with suppress(OSError):
            return ZoneInfo(name)
    return _ZONES[name.lower()]


def _by_dateparser(text: str, lang: str | None, day_first: bool) -> datetime | None:
    import dateparser  # Half a second to import.
    from dateparser.data import language_order

    languages = dict.fromkeys([(lang or "en")[:2].lower(), "en", "nl", "fr", "de"])
    with suppress(ValueError, OverflowError):
        when: datetime | None = dateparser.parse(
            text,
            languages=[code for code in languages if code in language_order],
            settings={
                "STRICT_PARSING": True,
                "PARSERS": ["absolute-time"],
                "DATE_ORDER": "DMY" if day_first else "MDY",
            },
        )
        return when
    return None
