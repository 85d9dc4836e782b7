import ast
import re
from pathlib import Path

from protocols.version import VERSION

ROOT = Path(__file__).parents[1]
PACKAGES = ("analysis", "explain", "hits", "protocols", "studyapp")
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
    if "on_host" not in path.parts
}
UNIX_ONLY = re.compile(
    r"^\s*(import|from) (fcntl|grp|pty|pwd|resource|termios)\b|\bsignal\.SIG(?!INT|TERM|_IGN)"
    r"|\bos\.(chown|fork|gete?uid|killpg|sched_\w+|setsid|symlink|uname)\b|\.symlink_to\(",
    re.M,
)


def test_nothing_calls_what_windows_lacks():
    # That one is used only where its `CAN_FORK` holds.
    using = [name for name, text in SOURCES.items() if UNIX_ONLY.search(text)]
    assert using == ["studyapp/serving/forking.py"]


def test_no_text_file_is_left_to_the_systems_encoding():
    calls = [
        f"{name}: {ast.unparse(node)}"
        for name, text in SOURCES.items()
        if "_text(" in text
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", "") in ("read_text", "write_text")
    ]
    assert calls and [call for call in calls if not re.search("encoding=|'utf-8", call)] == []


def test_the_version_is_never_asked_of_an_install_that_may_not_exist():
    assert [name for name, text in SOURCES.items() if 'version("secondguess")' in text] == []
    assert f"\nversion: {VERSION}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
