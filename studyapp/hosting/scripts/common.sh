# What every script shares. `name` is the study's name on the host.
set -euo pipefail
shopt -s nullglob
# Once begun, a script runs to its end, even if the laptop has gone.
trap '' HUP PIPE
umask 022
cd /
export LC_ALL=C.UTF-8 PATH=$PATH:/usr/sbin:/sbin

# Tests give a folder that stands for the host's disk.
root=${SECONDGUESS_HOST_ROOT:-}
programs=$root/opt/secondguess
own=$programs/studies/$name
folder=$root/var/lib/secondguess/$name
secrets=$root/etc/secondguess/$name.env
units=$root/etc/systemd/system
unit=secondguess-$name
user=sg-$name
caddyfile=$root/etc/caddy/Caddyfile
sites=$root/etc/caddy/secondguess.caddy

tell() { printf '\nsecondguess>%s\n' "$*" 2>/dev/null || true; }
fail() { echo "$*" >&2; exit 1; }

# Runs a program that must not write to a connection which may close. Shows its words if it fails.
quietly() {
    local words
    words=$("$@" 2>&1 9>&-) || { echo "$words" | tail -n 12 >&2; return 1; }
}

# Writes standard input to a file, whole or not at all.
put() {
    (umask 077 && cat >"$1.new")
    chmod "${2:-644}" "$1.new"
    sync "$1.new"
    mv "$1.new" "$1"
}

# Prints a line for each study here: its name, where it listens, its url, and caddy or proxy.
places() { cat /dev/null "$programs"/studies/*/place; }

our_sites() {
    local site study listen url front
    echo "# Written by secondguess deploy, which replaces it."
    for site in $(places | awk '$4 == "caddy" { split($3, url, "/"); print url[3] }' | sort -u); do
        echo "$site {"
        while read -r study listen url front; do
            [[ $front = caddy && $url/ = "https://$site/"* ]] || continue
            url=${url#"https://$site"}
            # Waiting for a server that is restarting spares people an error page.
            printf '\thandle %s {\n\t\treverse_proxy %s {\n\t\t\tlb_try_duration 30s\n\t\t}\n\t}\n' \
                "${url:+$url/*}" "$listen"
        done < <(places)
        # Caddy logs an error that nothing handles, with the request, whose address holds an id.
        printf '\thandle_errors {\n\t\trespond 502\n\t}\n}\n'
    done
}

# Makes Caddy serve what `places` lists. If it will not, its files are put back as they were.
update_caddy() {
    local line="import $sites" old_main old_sites
    old_main=$(cat "$caddyfile" && echo .)
    old_sites=$(cat "$sites" 2>/dev/null || true)
    our_sites | put "$sites"
    if ! places | grep ' caddy$' >/dev/null; then
        sed -i --follow-symlinks "\|^$line\$|d" "$caddyfile"
        rm "$sites"
    elif ! grep -qxF "$line" "$caddyfile"; then
        [ -z "$(tail -c 1 "$caddyfile")" ] || echo >>"$caddyfile"
        echo "$line" >>"$caddyfile"
    fi
    quietly caddy adapt --config "$caddyfile" && quietly systemctl "$1" caddy && return
    echo "$old_sites" | put "$sites"
    printf %s "${old_main%.}" >"$caddyfile"
    return 1
}

remove_unused_programs() {
    local each
    for each in "$programs"/code-* "$programs"/python-*; do
        grep -qsF "$each" /dev/null "$programs"/studies/*/run || rm -rf "$each"
    done
}

tell begun
exec 9>>"$root/run/secondguess.lock"
flock -n 9 || { tell step "Waiting for an earlier deploy to finish on the host"; flock 9; }
