"""Scrapy spiders that turn feeds, sitemaps and review pages into records."""
