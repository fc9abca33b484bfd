#!/bin/sh
# Keeps Ceph from moving a host's data while its node is away. The flag is on the host's own CRUSH bucket, so the first
# node to come back does not take it from another that is still out.
set -eu

# cephadm names a bucket with the short host name. Change this if yours differ.
host=${REKINDLE_NODE%%.*}

# Prints how many of the host's OSDs are down and still in, or nothing if there is no such host.
osds_down() {
  tree=$(ceph osd tree) || return
  printf '%s\n' "$tree" | HOST=$host awk '
    $1 < 0 { here = $3 == "host" && $4 == ENVIRON["HOST"]; found += here; next }
    here && $(NF - 2) == "down" && $(NF - 1) > 0 { down++ }
    END { if (found) print down + 0 }'
}

# Ceph would take such a name for one OSD, or for all of them.
if printf '%s\n' "$host" | grep -Eqx '[0-9]+|all|any'; then down=; else down=$(osds_down); fi

if [ -z "$down" ]; then
  echo "Ceph has no host that can be flagged as $host"
  # Then nothing was set, and there is nothing to undo.
  if [ "$REKINDLE_WHEN" = afterBoot ]; then exit 0; else exit 1; fi
fi

if [ "$REKINDLE_WHEN" = beforeDrain ]; then
  ceph osd set-group noout "$host"
  echo "set noout on $host"
  exit 0
fi

# Without the flag, an OSD that has been down for ten minutes is marked out at once, even if it is about to start.
limit=${OSD_WAIT_SECONDS:-600}
deadline=$(($(date +%s) + limit))
while [ "$down" -gt 0 ] && [ "$(date +%s)" -lt "$deadline" ]; do
  echo "waiting for $down OSDs of $host"
  sleep 2
  now=$(osds_down) && down=${now:-0}
done

# Also if some stay down: Ceph must then be free to copy their data elsewhere.
ceph osd unset-group noout "$host"
echo "unset noout on $host"
if [ "$down" -gt 0 ] && [ "$limit" -gt 0 ]; then
  echo "$down OSDs of $host are still down"
  exit 1
fi
