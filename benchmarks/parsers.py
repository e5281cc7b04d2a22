"""newsvane's feed parser beside feedparser: on RSS, RDF and Atom files as they are, and damaged.

    python -m benchmarks.parsers FILE... [--show]

A damaged file should give what the same parser reads in the whole one. The files must be in UTF-8.
"""

import argparse
import calendar
import html
import re
import time
from collections import Counter
from io import BytesIO
from pathlib import Path

import feedparser

from newsvane.identity import unwrap_url
from newsvane.settings.sources import Source
from newsvane_spiders.errors import SourceError
from newsvane_spiders.parsers.detect import parse
from newsvane_spiders.parsers.document import Origin

ORIGIN = Origin(Source(url="https://site.example/"))
ITEM = r"<(?:item|entry)(?:\s[^>]*)?>"


def ours(body):
    try:
        records = parse(body, ORIGIN, 2**30).records
    except SourceError:
        return []
    return [(r.title, r.url, r.published_at and int(r.published_at.timestamp())) for r in records]


def theirs(body):
    """With the clean-up that any caller would add: tags, entities, spaces, and an aggregator's marks."""
    rows = []
    for entry in feedparser.parse(BytesIO(body), sanitize_html=False, resolve_relative_uris=False).entries:
        title = " ".join(html.unescape(re.sub(r"</?[bi]>", "", entry.get("title", ""))).split())
        title = title.removesuffix(f" - {entry.get('source', {}).get('title')}")
        when = entry.get("published_parsed") or dict(entry).get("updated_parsed")
        if title:
            rows.append((title, unwrap_url(entry.get("link", "")) or None, when and calendar.timegm(when)))
    return list(dict.fromkeys(rows))


def in_each_item(junk):
    return lambda text: re.sub(ITEM, lambda item: item[0] + junk, text).encode()


def in_the_first_item(junk):
    return lambda text: re.sub(ITEM, lambda item: item[0] + junk, text, count=1).encode()


def without_first(pattern):
    """Drops the first match from the first item on."""

    def damage(text):
        start = re.search(ITEM, text).end()
        return (text[:start] + re.sub(pattern, "", text[start:], count=1)).encode()

    return damage


def saved_as(actual, declared):
    def damage(text):
        text = re.sub(r"<\?xml [^>]*>", "", text, count=1)
        return f'<?xml version="1.0" encoding="{declared}"?>{text}'.encode(actual, "xmlcharrefreplace")

    return damage


DAMAGE = {
    "Bare ampersands": lambda text: text.replace("&amp;", "&").encode(),
    "HTML's entities": lambda text: text.replace("é", "&eacute;").replace("’", "&rsquo;").encode(),
    "Control characters": in_each_item("<comments>a\x08b\x00</comments>"),
    "Unescaped HTML": in_each_item("<note><p>a<br>b<img src=x><video><source src='a'></video></div></note>"),
    "An attribute without quotes": in_each_item("<note kind=x>a</note>"),
    "An attribute twice": in_each_item('<note a="1" a="2">a</note>'),
    "An undeclared prefix": in_each_item("<x:note>a</x:note>"),
    "A stray <": in_each_item("<note>1 < 2, a<b</note>"),
    "An element left open": in_the_first_item("<note>a</note><note>b"),
    "An end tag too many": in_the_first_item("<note>a</note></note>"),
    "A CDATA section left open": in_the_first_item("<note><![CDATA[a</note>"),
    "A comment left open": in_the_first_item("<note><!-- a</note>"),
    "A missing </title>": without_first("</title>"),
    "A missing </item>": without_first("</item>|</entry>"),
    "Tags in capitals": lambda text: re.sub(r"</?(item|title|link)\b", lambda t: t[0].upper(), text).encode(),
    "A server's warning in front": lambda text: f"<br /><b>Warning</b>: x\n{text}".encode(),
    "Cut after the last item": lambda text: re.match(r".*</(item|entry)>", text, re.S)[0].encode(),
    "UTF-8 declared as Latin-1": saved_as("utf-8", "ISO-8859-1"),
    "Windows-1252 declared as UTF-8": saved_as("cp1252", "UTF-8"),
    "Windows-1252 declared as Latin-1": saved_as("cp1252", "ISO-8859-1"),
    "UTF-8 declared as UTF-16": saved_as("utf-8", "UTF-16"),
    "Latin-9": saved_as("iso-8859-15", "ISO-8859-15"),
    "UTF-16": saved_as("utf-16", "UTF-16"),
    "UTF-16 without its mark": saved_as("utf-16-le", "UTF-16"),
    "UTF-8 with a stray byte": lambda text: text.encode().replace(b"</title>", b"\xe9</title>", 1),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print the items that differ")
    options = parser.parse_args()
    bodies = [path.read_bytes() for path in options.files]
    whole = {read: [read(body) for body in bodies] for read in (ours, theirs)}
    mine, other = (Counter(row for rows in whole[read] for row in rows) for read in whole)
    print(f"Whole: {mine.total()} items, {other.total()} by feedparser, {(mine & other).total()} the same.")
    if options.show:
        print(*sorted(map(str, (mine - other) + (other - mine))), sep="\n")
    for read, name in ((ours, "newsvane"), (theirs, "feedparser")):
        cpu = time.process_time()
        count = sum(len(read(body)) for body in bodies)
        print(f"{name}: {(time.process_time() - cpu) / count * 1e6:.0f} µs of CPU an item")

    print("\n| Items lost or changed | newsvane | feedparser |\n|---|--:|--:|")
    for name, damage in DAMAGE.items():
        lost = {read: [] for read in whole}
        for number, body in enumerate(bodies):
            damaged = damage(body.decode("utf-8-sig"))
            for read in whole:
                lost[read] += set(whole[read][number]) - set(read(damaged))
        print(f"| {name} | {len(lost[ours])} | {len(lost[theirs])} |")
        if options.show and lost[ours]:
            print(*lost[ours][:3], sep="\n")


if __name__ == "__main__":
    main()
