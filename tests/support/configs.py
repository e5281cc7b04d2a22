"""Writes the config topic."""

import asyncio

from newsvane.config.entries import Company
from newsvane.config.log import write_config
from newsvane.kafka.writer import open_writer


def configure(settings, put=(), delete=()):
    async def write():
        async with open_writer(settings) as writer:
            await write_config(settings, writer, put, delete)

    asyncio.run(write())


def watch(settings, *names):
    configure(settings, [Company(id=name.lower(), name=name) for name in names])
