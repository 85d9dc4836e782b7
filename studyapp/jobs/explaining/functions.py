"""A model that is a function in the study's folder: the only code that a study runs."""

import hashlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from explain import Explainer
from explain.text import Text
from studyapp.errors import StudyError


class FunctionExplainer(Explainer):
    """The explainer of FILE:NAME, whose revision is the hash of the file."""

    def __init__(self, path: Path, name: str, **options: Any) -> None:
        try:
            source = path.read_bytes()
        except OSError as error:
            raise StudyError(f"function: {path} cannot be read ({error.strerror}).") from None
        digest = hashlib.sha256(source).hexdigest()
        self._model = {"name": f"{path.name}:{name}", "revision": f"sha256:{digest}"}
        function = getattr(_module(path, source, digest), name, None)
        if not callable(function):
            raise StudyError(f"function: {path} defines no function `{name}`.")

        def predict(texts: list[Text]) -> Any:
            with _reported(path):
                return function(texts)

        super().__init__(predict, **options)

    @property
    def provenance(self) -> dict[str, Any]:
        found = super().provenance
        found["model"] |= self._model | {"device": "its own", "precision": "its own"}
        return found


def _module(path: Path, source: bytes, digest: str) -> ModuleType:
    """Run `source`, the bytes that were hashed, as a module. An import could use a stale .pyc."""
    module = ModuleType(f"study_function_{digest[:16]}")
    module.__file__ = str(path)
    # Dataclasses and pickle look a module up by name.
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    with _reported(path):
        exec(compile(source, path, "exec"), vars(module))
    return module


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # It is the researcher's code, and may raise anything.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise StudyError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
