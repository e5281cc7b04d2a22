"""Settings: `newsvane.toml` in the home folder, overridden by NEWSVANE_* variables."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from newsvane.settings.alerts import AlertSettings
from newsvane.settings.servers import KafkaSettings, RedisSettings
from newsvane.settings.sources import CrawlSettings
from newsvane.settings.train import TrainSettings
from newsvane.settings.web import WebSettings


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="NEWSVANE_",
        env_nested_delimiter="_",
        env_nested_max_split=1,
        env_ignore_empty=True,
        extra="forbid",
        hide_input_in_errors=True,
    )

    home: Path
    watchlist: Path | None = None
    model: Path | None = None
    review_model: Path | None = None
    log_format: Literal["text", "json"] = "text"
    probe_host: str = "127.0.0.1"
    probe_port: int = Field(default=0, ge=0, le=65535)
    kafka: KafkaSettings = KafkaSettings()
    redis: RedisSettings = RedisSettings()
    crawl: CrawlSettings = CrawlSettings()
    alerts: AlertSettings = AlertSettings()
    web: WebSettings = WebSettings()
    train: TrainSettings = TrainSettings()

    @field_validator("log_format", mode="before")
    @classmethod
    def _lower(cls, name: object) -> object:
        return name.lower() if isinstance(name, str) else name

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The file's values arrive as arguments, and the environment wins over them.
        return env_settings, init_settings
