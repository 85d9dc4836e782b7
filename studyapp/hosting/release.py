"""This very version of the code, packed for a host, whether it runs from a checkout or a wheel."""

import base64
import hashlib
import io
import tarfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

TOP = Path(__file__).parents[2]
PACKAGES = ("analysis", "explain", "hits", "protocols", "studyapp")
PINS = ("requirements.txt", "requirements-server.txt")
#: Where a wheel keeps the pins. A checkout, and the copy on a host, have them at the top.
PINS_IN_A_WHEEL = TOP / "secondguess_pins"


@cache
def code() -> dict[str, bytes]:
    paths = sorted(path for package in PACKAGES for path in (TOP / package).rglob("*"))
    return {
        path.relative_to(TOP).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and path.parent.name != "__pycache__" and not path.name.startswith(".")
    }


def pins() -> dict[str, bytes]:
    folder = PINS_IN_A_WHEEL if PINS_IN_A_WHEEL.is_dir() else TOP
    return {name: (folder / name).read_bytes() for name in PINS}


def identity(files: Mapping[str, bytes]) -> str:
    hashes = sorted((name, hashlib.sha256(content).hexdigest()) for name, content in files.items())
    return hashlib.sha256(repr(hashes).encode()).hexdigest()[:12]


def code_id() -> str:
    """Return a hash of the code, since two checkouts can bear one version number."""
    return identity(code() | pins())


def packed_code() -> str:
    """Return a tar in base64 that works from PYTHONPATH, so that the host builds nothing."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as tar:
        for name, content in (code() | pins()).items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return base64.b64encode(packed.getvalue()).decode()
