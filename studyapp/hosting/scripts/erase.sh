# Erases one study, unless its database has changed from the laptop's copy. Given: digest.
# `run` goes first, so that a second try knows that the check was passed.

running=("$unit.service" "$unit-sync.timer" "$unit-backup.timer")
for each in "$unit"-{sync,backup}.{timer,service} "$unit.service"; do
    [ ! -e "$units/$each" ] || quietly systemctl stop "$each"
done

if [ -e "$own/run" ] && [ -e "$folder/study.sqlite3" ]; then
    now=$(runuser -u "$user" -- "$own/run" digest 9>&-) || now=unknown
    if [ "$now" != "$digest" ]; then
        quietly systemctl start "${running[@]}"
        tell changed
        tell done
        exit
    fi
fi
rm -f "$own/run"

for each in "${running[@]}"; do
    [ ! -e "$units/$each" ] || quietly systemctl disable "$each"
done
rm -f "$units/$unit.service" "$units/$unit"-{sync,backup}.{timer,service} "$secrets" \
    "$root/var/lib/systemd/timers/stamp-$unit"-*.timer
quietly systemctl daemon-reload
rm -rf "$folder" "$own"
! id "$user" >/dev/null 2>&1 || quietly userdel "$user"
if [ -e "$sites" ] && ! update_caddy try-reload-or-restart 2>/dev/null; then
    tell step "Warning: Caddy could not be reloaded, so $sites still names this study"
fi
remove_unused_programs
rmdir "$programs/studies" "$programs" "${folder%/*}" "${secrets%/*}" 2>/dev/null || true
