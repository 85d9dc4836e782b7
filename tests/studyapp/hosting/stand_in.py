"""A host that is only a folder. The real scripts run on it, with stand-ins for root's tools."""

import os
import shutil
import signal
import sys
from contextlib import suppress

from studyapp.hosting.record import Host
from tests.studyapp.lab import MANAGE

SSH = r"""
[ "$1" != -G ] || { echo "hostname ${3#*@}"; exit; }
echo "$*" >>"$ROOT/command-lines"
[ ! -e "$ROOT/down" ] || { echo "ssh: connect to host: Connection refused" >&2; exit 255; }
for command; do :; done
echo "Welcome, from a login script"
set -- env -i "PATH=$ROOT/tools:/usr/bin:/bin" "SECONDGUESS_HOST_ROOT=$ROOT" sh -c "$command"
[ -e "$ROOT/cut-at" ] || exec "$@"
# The laptop hears nothing after the line that holds this, and the host's writes then fail.
read -r skip last <"$ROOT/cut-at"
[ "$skip" = 0 ] || { echo "$((skip - 1)) $last" >"$ROOT/cut-at"; exec "$@"; }
rm "$ROOT/cut-at"
exec 3<&0
("$@" <&3 2>/dev/null &) | sed -u "/$last/q"
exit 255
"""
SYSTEMCTL = r"""
verb=$1 && shift
[ "$verb" != is-active ] || exec test -e "$ROOT/run/caddy"
[ "$verb" != reload-or-restart ] || exec touch "$ROOT/run/caddy"
for unit; do
    file=$ROOT/etc/systemd/system/$unit pid=$ROOT/run/$unit.pid
    grep -qs Restart=always "$file" && [ ! -e "$ROOT/no-python" ] || continue
    case $verb in stop | restart)
        [ ! -e "$pid" ] || { kill -9 "-$(cat "$pid")"; rm "$pid"; } ;;
    esac
    case $verb in start | restart)
        setsid sh -c "while :; do $(sed -n s/^ExecStart=//p "$file"); sleep 0.1; done" \
            >>"$ROOT/journal" 2>&1 &
        echo $! >"$pid" ;;
    esac
done
"""
PYTHON = r"""
[ "$1" != -V ] || exec echo Python 3.11.2
mkdir -p "$3/bin"
cp "$ROOT/tools/venv-python" "$3/bin/python"
printf '#!/bin/sh\n' >"$3/bin/pip"
chmod +x "$3"/bin/*
"""
TOOLS = {
    "id": '[ "$1" != -u ] || exec echo 0; test -e "$ROOT/users/$1"',
    "useradd": 'for name; do :; done; touch "$ROOT/users/$name"',
    "userdel": 'rm "$ROOT/users/$1"',
    "runuser": 'test -e "$ROOT/users/$2" && shift 3 && exec "$@"',
    "hostname": '[ "$1" = -I ] && echo 127.0.0.1 || echo box',
    "dpkg-query": "echo installed",
    "chown": "",
    "sync": "",
    "systemctl": SYSTEMCTL,
    "python3": PYTHON,
    # Each start of Python costs a second, so the install's own check of its imports is left out.
    "venv-python": '[ "$3" = load ] || [ -e "$ROOT/no-python" ] && exit\n'
    f'exec "{sys.executable}" "$@"',
}
CADDYFILE = "other.example.org {\n\trespond mine\n}\n"


class StandInHost:
    def __init__(self, root):
        self.root = root
        for folder in ("etc/systemd/system", "run/systemd/system", "users", "laptop", "tools"):
            (root / folder).mkdir(parents=True)
        self.write("etc/os-release", "ID=debian\nVERSION_ID=12\n")
        self.write("etc/caddy/Caddyfile", CADDYFILE)
        self.write("proc/net/tcp", "")
        self.write("run/caddy", "")
        scripts = {f"tools/{name}": body for name, body in TOOLS.items()} | {"laptop/ssh": SSH}
        for name, body in scripts.items():
            self.write(name, f"#!/bin/sh\nROOT='{root}'\n{body}\n").chmod(0o755)

    def write(self, name, text):
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name):
        return (self.root / name).read_text()

    def adopt(self, lab):
        """Move a study here by hand, to be run by this checkout. Installing costs many seconds."""
        lab.close()
        folder = shutil.copytree(lab.folder, self.root / "var/lib/secondguess/mine")
        for path in lab.folder.glob("study.sqlite3*"):
            path.unlink()
        self.write("users/sg-mine", "")
        start = f"SECONDGUESS_STUDY={folder} PYTHONPATH={MANAGE.parent} exec {sys.executable}"
        script = f'#!/bin/sh\n{start} -m studyapp.hosting.on_host "$@"\n'
        self.write("opt/secondguess/studies/mine/run", script).chmod(0o755)
        (host := Host(destination="ada@box", name="mine", url=lab.url, is_ready=True)).save(
            lab.folder
        )
        return host

    def cut(self, at, after_connections=0):
        self.write("cut-at", f"{after_connections} {at}\n")

    @property
    def folders(self):
        return sorted(self.root.glob("var/lib/secondguess/*"))

    def close(self):
        for path in self.root.glob("run/*.pid"):
            with suppress(ProcessLookupError):
                os.killpg(int(path.read_text()), signal.SIGKILL)
