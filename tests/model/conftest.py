import pytest

from newsvane.model import Model


@pytest.fixture(scope="session")
def model():
    return Model.load()
