"""The study folders that `init` writes."""

from importlib.resources import files
from os import PathLike
from pathlib import Path

from protocols import BUILTIN, builtin_text
from studyapp.errors import StudyError
from studyapp.folder.presets.declarations import with_declarations

SAMPLE = {"dev.csv": "sample/dev.csv", "test.csv": "sample/test.csv", "DATA.md": "sample/DATA.md"}
QUIZ = {name: f"advice/{name}" for name in ("study.toml", "protocol.toml", "quiz.csv", "DATA.md")}
OWN_PROTOCOL = {"consent.md": "protocol-consent.md", **SAMPLE}
PRESETS = {
    "demo": {"study.toml": "demo.toml", "consent.md": "demo-consent.md", **SAMPLE},
    "controlled": {"study.toml": "controlled.toml", "consent.md": "consent.md", **SAMPLE},
    "paper": {"study.toml": "paper.toml", "consent.md": "consent.md"},
    "lime": {"study.toml": "lime.toml", "consent.md": "consent.md"},
    "simulation": {"study.toml": "simulation.toml", **OWN_PROTOCOL},
    "decision": {"study.toml": "decision.toml", **OWN_PROTOCOL},
    "advice": {**QUIZ, "consent.md": "protocol-consent.md"},
    "comparison": {"study.toml": "comparison.toml", **OWN_PROTOCOL},
    "rationales": {"study.toml": "rationales.toml", **OWN_PROTOCOL},
    "uncertainty": {"study.toml": "uncertainty.toml", "consent.md": "consent.md", **SAMPLE},
}
PRIVATE = [
    "study.sqlite3*",
    ".secret",
    ".database",
    ".host",
    ".draft-*",
    ".lock*",
    "models/",
    "replies/",
    "diagnosis.jsonl",
    "invitations.csv",
    "payments.csv",
    "backups/",
    "pilot.json",
    "preview.html",
    "ethics.html",
]


def write_preset(folder: str | PathLike[str], name: str) -> list[Path]:
    """Write the files of a preset that are not there yet, and return them.

    Your own texts, protocol and consent form are kept. Another study.toml is refused.
    """
    if name not in PRESETS:
        raise StudyError(f"There is no preset {name!r}. Choose from: {', '.join(PRESETS)}.")
    folder = Path(folder)
    if folder.is_file():
        raise StudyError(f"{folder} is a file. Give a folder for the study.")
    contents = {
        folder / target: files(__name__).joinpath(source).read_bytes()
        for target, source in PRESETS[name].items()
    }
    if name in BUILTIN:
        contents[folder / "protocol.toml"] = with_declarations(name, builtin_text(name)).encode()
    toml = folder / "study.toml"
    if toml.exists() and toml.read_bytes() != contents[toml]:
        raise StudyError(f"{folder} already holds a study.toml. Choose another folder.")
    # Half a sample beside the user's own table would calibrate on one and draw from the other.
    sample = [folder / target for target in SAMPLE if folder / target in contents]
    if any(path.exists() and path.read_bytes() != contents[path] for path in sample[:2]):
        contents = {path: data for path, data in contents.items() if path not in sample}
    folder.mkdir(parents=True, exist_ok=True)
    written = [path for path in contents if not path.exists()]
    for path in written:
        path.write_bytes(contents[path])
    return written + ignore_private_files(folder / ".gitignore")


def ignore_private_files(path: Path) -> list[Path]:
    present = path.read_bytes() if path.exists() else b""
    missing = [pattern for pattern in PRIVATE if pattern.encode() not in present.splitlines()]
    if not missing:
        return []
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" if present else "")
        file.write("\n".join(["# Participants' ids, secrets and large files", *missing, ""]))
    return [path]
