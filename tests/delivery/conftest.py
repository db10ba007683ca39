import pytest

from loaded_projects import loader


@pytest.fixture(scope="session")
def load(make_repository, make_bench):
    return loader(make_repository, make_bench)
