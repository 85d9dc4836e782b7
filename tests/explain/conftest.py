from functools import cache

import pytest

from tests.explain.tiny import save_tiny_model


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    """Give the folder of a tiny classifier of some architecture, saved once."""

    @cache
    def folder(architecture="bert"):
        return save_tiny_model(tmp_path_factory.mktemp(architecture), architecture=architecture)

    return folder
