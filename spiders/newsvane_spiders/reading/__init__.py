"""Reading a source: one page, the pages that it leads to, and what is remembered of them."""
