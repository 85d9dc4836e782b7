# Tells what is on the host, and changes nothing.
tell system "$(. "$root/etc/os-release" && echo "$ID ${VERSION_ID:-}")"
[ ! -d "$root/run/systemd/system" ] || tell systemd
tell hostname "$(hostname -f 2>/dev/null || true)"
for each in $(hostname -I 2>/dev/null || true); do tell address "$each"; done

# In these tables 0A marks a socket that listens, and the port is in hexadecimal.
for each in $(cat "$root"/proc/net/tcp{,6} 2>/dev/null | awk '$4 == "0A" { print $2 }'); do
    tell port $((16#${each##*:}))
done

if command -v caddy >/dev/null; then
    if systemctl is-active --quiet caddy; then tell caddy running; else tell caddy stopped; fi
    for each in $(caddy adapt --config "$caddyfile" 2>/dev/null | grep -o '"host":\[[^]]*' |
        cut -d '[' -f 2- | tr '",' '  ' | tr -d '*'); do
        tell site "$each"
    done
fi

places | while read -r each; do tell study "$each"; done
[ ! -e "$own/run" ] || tell installed
[ ! -e "$folder/study.sqlite3" ] || tell database
for each in "$folder"/backups/daily/*.zip; do tell backup "${each##*/}"; done
