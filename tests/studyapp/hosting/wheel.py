import subprocess
import sys
import zipfile

from tests.studyapp.lab import MANAGE


def unpacked_wheel(folder):
    """Build the project's wheel, and return a folder that holds it as pip would install it."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=MANAGE.parent, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"
