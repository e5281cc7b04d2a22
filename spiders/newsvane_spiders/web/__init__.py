"""Downloading with Scrapy: its settings, the address guard, and manners towards hosts."""
