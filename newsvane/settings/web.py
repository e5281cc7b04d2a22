"""Where the API and the dashboard listen, and who may use them."""

import re
from ipaddress import ip_address
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from newsvane.errors import NewsvaneError
from newsvane.settings.section import Section

_PUBLIC_URL = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?(?:/[\w.~-]+)*", re.I | re.A)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class WebSettings(Section):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8000, ge=0, le=65535)
    token: SecretStr | None = None
    read_token: SecretStr | None = None
    public_url: str | None = None

    @field_validator("token", "read_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise ValueError("must be ASCII letters, digits or punctuation, with no spaces")
        return token

    @field_validator("public_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url is not None and not _PUBLIC_URL.fullmatch(url := url.strip().rstrip("/")):
            raise ValueError("must look like https://news.example.org or https://example.org/news")
        return url

    @model_validator(mode="after")
    def _read_token_is_the_second(self) -> Self:
        if self.read_token is not None and self.token in (None, self.read_token):
            raise ValueError("web.read_token needs a web.token that differs from it")
        return self

    def check_exposure(self) -> None:
        """For the commands that listen. Other roles may share these settings and lack the token."""
        if self.token is None and not is_loopback(self.host):
            raise NewsvaneError(
                f"Listening on {self.host} would open the dashboard to the network, so it needs a token. "
                "Set NEWSVANE_WEB_TOKEN, or token under [web] in newsvane.toml, to a long random text."
            )
