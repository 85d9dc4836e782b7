# Installs, upgrades or repairs one study's server. Each step can be repeated, and none writes
# in the study's folder but the backup before an upgrade.
# Given: url, listen, front, code (a tar in base64), code_id, pins_id and new_secrets.

install_packages() {
    local missing=() each
    for each in "$@"; do
        [ "$(dpkg-query -Wf '${db:Status-Status}' "$each" 2>/dev/null)" = installed ] ||
            missing+=("$each")
    done
    [ ${#missing[@]} != 0 ] || return 0
    tell step "Installing ${missing[*]}"
    export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
    # A new host may be updating itself. If either of these matters, the install says so.
    quietly dpkg --force-confold --configure -a 2>/dev/null || true
    quietly apt-get update 2>/dev/null || true
    quietly apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=600 \
        -o Dpkg::Options::=--force-confold "${missing[@]}"
}

take_place() {
    local before
    # The laptop chose these from its survey, and another deploy may have come between.
    if places | awk -v name="$name" -v port=":${listen##*:}$" -v url="$url" \
        '$1 != name && ($2 ~ port || $3 == url)' | grep . >/dev/null; then
        fail "Another study has just taken $url, or its port."
    fi
    mkdir -p "$own"
    before=$(cat "$own/place" 2>/dev/null || true)
    echo "$name $listen $url $front" | put "$own/place"
    [[ $front = caddy || $before = *caddy ]] || return 0
    tell step "Setting up the web server"
    if ! update_caddy reload-or-restart; then
        if [ -n "$before" ]; then echo "$before" | put "$own/place"; else rm "$own/place"; fi
        fail "Caddy cannot serve $url beside what $caddyfile holds, so its sites were left as" \
            "they were. Mend that file, or use --behind-proxy."
    fi
    quietly systemctl enable caddy
}

install_code() {
    code_folder=$programs/code-$code_id
    rm -rf "$code_folder.new"
    mkdir "$code_folder.new"
    echo "$code" | base64 -d | tar -xzm --no-same-owner -C "$code_folder.new"
    if diff -rq -x __pycache__ "$code_folder.new" "$code_folder" >/dev/null 2>&1; then
        rm -r "$code_folder.new"
    else
        rm -rf "$code_folder"
        mv "$code_folder.new" "$code_folder"
    fi
}

# As root, this also compiles what is loaded, which the study's user has no right to cache.
loads() { PYTHONPATH=$code_folder quietly "$python/bin/python" -m studyapp.hosting.on_host load; }

install_python() {
    python=$programs/python-$(python3 -V | cut -d ' ' -f 2 | cut -d . -f 1,2)-$pins_id
    [ -e "$python/whole" ] && loads 2>/dev/null && return
    tell step "Installing the server's Python packages, which takes a few minutes"
    # One that was once whole may be serving another study, and is mended in place.
    [ -e "$python/whole" ] || rm -rf "$python"
    quietly python3 -m venv "$python"
    quietly "$python/bin/pip" install --no-compile --no-cache-dir --only-binary :all: \
        --force-reinstall -r "$code_folder/requirements-server.txt"
    find "$python"/lib/*/site-packages/{pandas,scipy,statsmodels} "$python/bin" \
        -type d -name tests -prune -exec rm -r {} +
    find "$python"/lib/*/site-packages/django "$python/bin" \
        -type d -name LC_MESSAGES -prune -exec rm -r {} +
    loads
    sync -f "$python"
    touch "$python/whole"
}

make_user() {
    id "$user" >/dev/null 2>&1 ||
        quietly useradd --system --user-group --home-dir "$folder" --shell /usr/sbin/nologin "$user"
    mkdir -p "${folder%/*}" "${secrets%/*}"
    (umask 077 && mkdir -p "$folder")
    chmod 700 "$folder"
    chown -hR "$user:" "$folder"
    # A variable that was not sent this time keeps its value.
    { echo "$new_secrets" && { [ ! -e "$secrets" ] || cat "$secrets"; }; } |
        awk -F = 'NF && !seen[$1]++' | put "$secrets" 640
    chown "root:$user" "$secrets"
}

service() {
    cat <<END
[Unit]
Description=secondguess $1, for the study $name
After=network.target
StartLimitIntervalSec=0

[Service]
User=$user
ExecStart=$own/run $1
NoNewPrivileges=true
PrivateTmp=true
ProtectHome=true
ProtectSystem=strict
ReadWritePaths=$folder
END
}

timer() {
    { service "$1" && echo Type=oneshot; } | put "$units/$unit-$1.service"
    printf '[Timer]\nOnCalendar=%s\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n' "$2" |
        put "$units/$unit-$1.timer"
}

start() {
    if [ -e "$own/run" ] && ! grep -qF "$code_folder" "$own/run"; then
        tell step "Backing up, since an upgraded database cannot go back"
        quietly runuser -u "$user" -- "$own/run" backup before-upgrade 2>/dev/null ||
            tell step "Warning: the old version could not make that backup"
        # The old server must not meet a database that the new version has migrated.
        quietly systemctl stop "$unit.service" 2>/dev/null || true
    fi
    tell step "Starting the server"
    put "$own/run" 755 <<END
#!/bin/sh
set -ae
umask 077
. $secrets
HOME=$folder SECONDGUESS_STUDY=$folder PYTHONPATH=$code_folder PYTHONUTF8=1
REQUESTS_CA_BUNDLE=/etc/ssl/certs/ca-certificates.crt
cd $folder
exec $python/bin/python -P -m studyapp.hosting.on_host "\$@"
END
    {
        service "serve $listen"
        printf 'Restart=always\nRestartSec=1\n\n[Install]\nWantedBy=multi-user.target\n'
    } | put "$units/$unit.service"
    timer sync '*:0/10'
    timer backup '03:00 UTC'
    quietly systemctl daemon-reload
    quietly systemctl enable "$unit.service" "$unit-sync.timer" "$unit-backup.timer"
    quietly systemctl restart "$unit.service" "$unit-sync.timer" "$unit-backup.timer"
}

if [ "$front" = caddy ]; then
    install_packages ca-certificates python3-venv caddy
else
    install_packages ca-certificates python3-venv
fi
take_place
install_code
install_python
make_user
start
remove_unused_programs
