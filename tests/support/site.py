"""A real web server on loopback, whose answers a test sets, and which notes every request."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape


def rss(*items, language="en"):
    """Each item is (title, path) or (title, path, date)."""
    entries = "".join(
        f"<item><title>{escape(title)}</title><link>https://news.example.org/{escape(path)}</link>"
        + "".join(f"<pubDate>{when}</pubDate>" for when in date)
        + "</item>"
        for title, path, *date in items
    )
    return f"<rss><channel><title>Wire</title><language>{language}</language>{entries}</channel></rss>"


def sitemap(*items):
    """Each item is (title, path, date)."""
    entries = "".join(
        f"<url><loc>https://news.example.org/{path}</loc><news:news><news:publication>"
        "<news:name>Voorbeeldkrant</news:name><news:language>nl</news:language></news:publication>"
        f"<news:genres>PressRelease, Blog</news:genres><news:publication_date>{date}</news:publication_date>"
        f"<news:title>{escape(title)}</news:title>"
        "<news:keywords>beurs, banken</news:keywords></news:news></url>"
        for title, path, date in items
    )
    spaces = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:news="http://www.google.com/schemas/sitemap-news/0.9"'
    return f"<urlset {spaces}>{entries}</urlset>"


def index(*children):
    """Each child is (address, lastmod)."""
    entries = "".join(
        f"<sitemap><loc>{url}</loc><lastmod>{date}</lastmod></sitemap>" for url, date in children
    )
    return f"<sitemapindex>{entries}</sitemapindex>"


class Site:
    """`pages[path]` is a body, (status, headers, body), or a function from the request to either."""

    def __init__(self, pages=None, tls=None):
        self.pages = dict(pages or {})
        self.requests = []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def asked(self, path):
        """The headers of each request for this path."""
        return [headers for asked, headers in self.requests if asked == path]

    def stall(self, request):
        self.closing.wait()
        return ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests.append((self.path, self.headers))
        page = site.pages.get(self.path, (404, {}, ""))
        page = page(self) if callable(page) else page
        status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
        body = body.encode() if isinstance(body, str) else body
        with suppress(OSError):
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
