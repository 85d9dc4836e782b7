from functools import partial

import pytest

from tests.explain.tiny import save_tiny_model
from tests.studyapp.explaining.studies import labelled, make_study, sentences


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def dev_rows(bert):
    return labelled(bert, sentences(80, seed=1))


@pytest.fixture(scope="session")
def pool(bert):
    """Half the texts have one word, and so must be replaced."""
    return labelled(bert, sentences(60, seed=2)) + [(f"word{i}", 0) for i in range(60)]


@pytest.fixture
def new_study(tmp_path, bert, dev_rows, pool):
    def make(name="study", checkpoints=None, **keys):
        study = partial(make_study, tmp_path / name, checkpoints or {"bert": bert})
        return study(**{"dev": dev_rows, "test": pool, **keys})

    return make
