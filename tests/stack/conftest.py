import pytest

from newsvane_services.demo.newsroom import Newsroom


@pytest.fixture
def newsroom():
    with Newsroom().serving() as newsroom:
        yield newsroom
