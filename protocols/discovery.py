"""Finding the question types and the displays, so that a new file needs no entry in a list."""

import pkgutil
from importlib import import_module
from typing import TypeVar

Base = TypeVar("Base")


def class_in_each_file(package: str, base: type[Base]) -> dict[str, type[Base]]:
    """Map the name of each file in `package` to the subclass of `base` that the file defines."""
    found = {}
    for file in pkgutil.iter_modules(import_module(package).__path__):
        module = import_module(f"{package}.{file.name}")
        classes = [
            value
            for value in vars(module).values()
            if isinstance(value, type)
            and issubclass(value, base)
            and value.__module__ == module.__name__
        ]
        if len(classes) != 1:
            raise TypeError(f"{module.__file__} must define one subclass of {base.__name__}.")
        found[file.name] = classes[0]
    return found
