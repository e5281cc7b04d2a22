"""Pure parsers: bytes in, records and links out."""
