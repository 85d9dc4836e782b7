"""A fresh Debian, booted with systemd on loopback, and a certificate authority of its own."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import requests

from tests.studyapp.lab import MANAGE, free_port

ADDRESS, NAME, OTHER_SITE = "127.24.0.1", "study.example.test", "other.example.test"
PROXY = "uni.example.test"
PACKAGES = "systemd,systemd-sysv,dbus,openssh-server,sudo,ca-certificates,procps"
#: In place before Caddy is installed, so that it never knows of any other authority.
CADDYFILE = """{{
    default_bind {address}
    cert_issuer acme {{
        dir {acme}
        test_dir {acme}
        trusted_roots /etc/caddy/pebble.pem
    }}
}}
{other} {{
    log
    respond "another site"
}}
{proxy} {{
    reverse_proxy /lab/study/* 127.0.0.1:{proxied}
}}
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def listens(address, port):
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


class DebianRoot:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "root"
        self.ssh_port, self.acme_port, self.admin_port, self.proxied_port = (
            free_port() for _ in range(4)
        )
        self.trusted = folder / "trusted.pem"

    def write(self, path, text, mode=0o644):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)

    def build(self):
        """Install from wherever this machine's own apt and pip do."""
        targets = ("--format", "$(CODENAME) $(REPO_URI)", "Origin: Debian", "Label: Debian")
        suite, mirror = min(run("apt-get", "indextargets", *targets).splitlines()).split()
        run("debootstrap", "--variant=minbase", f"--include={PACKAGES}", suite, self.root, mirror)
        etc = self.root / "etc"
        self.write(etc / "apt/apt.conf.d/99machine", run("apt-config", "dump", "Acquire"))
        settings = run(sys.executable, "-m", "pip", "config", "list").splitlines()
        wanted = (".index-url=", ".proxy=", ".trusted-host=")
        lines = {
            s.partition(".")[2].removeprefix("env:.")
            for s in settings
            if any(w in s for w in wanted)
        }
        lines = [line.replace("'", "") for line in lines] + ["cert=/etc/ssl/machine.pem"]
        self.write(etc / "pip.conf", "\n".join(["[global]", *lines, ""]))
        shutil.copyfile("/etc/ssl/certs/ca-certificates.crt", etc / "ssl/machine.pem")
        self.write(etc / "hostname", "box\n")
        self.hosts = f"{Path('/etc/hosts').read_text()}\n{ADDRESS} {NAME} {OTHER_SITE} {PROXY}\n"
        self.write(etc / "hosts", f"{self.hosts}127.0.1.1 box\n")
        self.write(self.folder / "hosts", self.hosts)
        self.set_up_ssh()

    def set_up_ssh(self):
        key, etc = self.folder / "key", self.root / "etc"
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        run("chroot", self.root, "useradd", "--create-home", "--password", "*", "ada")
        self.write(etc / "sudoers.d/ada", "ada ALL=(ALL) NOPASSWD: ALL\n", 0o440)
        self.write(etc / "ssh/test_keys", key.with_suffix(".pub").read_text())
        self.write(
            etc / "ssh/sshd_config.d/test.conf",
            f"ListenAddress {ADDRESS}:{self.ssh_port}\nAuthorizedKeysFile /etc/ssh/test_keys\n",
        )
        self.known_hosts = self.folder / "known_hosts"
        own_key = (etc / "ssh/ssh_host_ed25519_key.pub").read_text()
        self.write(self.known_hosts, f"[{NAME}]:{self.ssh_port} {own_key}")
        # The real ssh, with these in place of the user's own ~/.ssh.
        settings = f"Port {self.ssh_port}\nIdentityFile {key}\nIdentitiesOnly yes\nBatchMode yes\n"
        self.write(self.folder / "ssh_config", f"{settings}UserKnownHostsFile {self.known_hosts}\n")
        wrapper = f'#!/bin/sh\nexec {shutil.which("ssh")} -F {self.folder}/ssh_config "$@"\n'
        self.write(self.folder / "bin/ssh", wrapper, 0o755)

    def knowing_the_names(self, *command):
        """Return a command that runs with an /etc/hosts of its own, which has the host's names."""
        script = f'mount --bind {self.folder}/hosts /etc/hosts && exec "$@"'
        return ["unshare", "--mount", "sh", "-c", script, "sh", *map(str, command)]

    @contextmanager
    def authority(self):
        key, certificate = self.folder / "pebble.key", self.root / "etc/caddy/pebble.pem"
        certificate.parent.mkdir()
        names = ("-subj", "/CN=pebble", "-addext", "subjectAltName=IP:127.0.0.1")
        run(
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-keyout",
            key,
            "-out",
            certificate,
            *names,
        )
        settings = {
            "listenAddress": f"127.0.0.1:{self.acme_port}",
            "managementListenAddress": f"127.0.0.1:{self.admin_port}",
            "certificate": str(certificate),
            "privateKey": str(key),
            "httpPort": 80,
            "tlsPort": 443,
        }
        self.write(self.folder / "pebble.json", json.dumps({"pebble": settings}))
        self.caddyfile = CADDYFILE.format(
            address=ADDRESS,
            acme=f"https://127.0.0.1:{self.acme_port}/dir",
            other=OTHER_SITE,
            proxy=PROXY,
            proxied=self.proxied_port,
        )
        self.write(self.root / "etc/caddy/Caddyfile", self.caddyfile)
        command = self.knowing_the_names("pebble", "-config", self.folder / "pebble.json")
        promptly = {"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"}
        with self.running("pebble", command, env=os.environ | promptly):
            eventually(lambda: listens("127.0.0.1", self.admin_port))
            top = requests.get(f"https://127.0.0.1:{self.admin_port}/roots/0", verify=certificate)
            self.write(self.trusted, top.text)
            # `publish` checks the study's address from the host too.
            self.write(self.root / "usr/local/share/ca-certificates/pebble.crt", top.text)
            run("chroot", self.root, "update-ca-certificates")
            yield

    @contextmanager
    def running(self, name, command, **options):
        with (self.folder / f"{name}.log").open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            with subprocess.Popen(command, **streams, **options) as process:
                try:
                    yield process
                finally:
                    process.terminate()

    def boot(self):
        command = ["systemd-nspawn", "--boot", "--register=no", "--console=pipe", "-D", self.root]
        command += ["--resolv-conf=copy-host", "--link-journal=no"]
        command += [] if Path("/run/systemd/system").exists() else ["--keep-unit"]
        self.booted = ExitStack()
        machine = self.booted.enter_context(self.running("boot", command))
        eventually(lambda: listens(ADDRESS, self.ssh_port))
        self.processes = Path(f"/proc/{run('pgrep', '-P', machine.pid).strip()}/root/proc")

    def shut_down(self):
        self.booted.close()

    def as_root(self, script, **options):
        return run(
            *self.knowing_the_names(self.folder / "bin/ssh", f"root@{NAME}", script), **options
        )

    def start(self, folder, *arguments, code=MANAGE.parent):
        """Start a command of secondguess on the laptop."""
        environment = {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
        environment |= {"REQUESTS_CA_BUNDLE": str(self.trusted), "PYTHONPATH": str(code)}
        command = self.knowing_the_names(sys.executable, "-m", "studyapp", *arguments)
        pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE) | {"stderr": subprocess.STDOUT}
        return subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | environment,
            text=True,
            start_new_session=True,
            **pipes,
        )
