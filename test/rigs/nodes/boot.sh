#!/usr/bin/env bash
# One boot of a node: boot.sh NAME FOLDER SYSTEM IMAGES SHARED CGROUP...
# The node ends when this script does, because it is PID 1 of the node's namespaces.
set -euo pipefail

if (($$ != 1)); then
  # Joined before unsharing, so that the node sees its own subtree as the root.
  for cgroup in "${@:6}"; do echo $$ >"$cgroup/cgroup.procs"; done
  exec unshare --mount --pid --net --uts --ipc --cgroup --fork --kill-child --mount-proc bash "$0" "${@:1:5}"
fi

name=$1 folder=$2 system=$3 images=$4 shared=$5
root=$folder/root

bind() {
  mkdir -p "$1" "$root$2"
  mount --bind "${@:3}" "$1" "$root$2"
}

mask() {
  [[ -e $root/proc/$1 ]] || return 0
  echo "$2" >"$root/run/masks/${1//\//.}"
  mount --bind "$root/run/masks/${1//\//.}" "$root/proc/$1"
}

mount_disks() {
  mkdir -p "$root" "$folder/upper" "$folder/work"
  mount -t overlay overlay -o "lowerdir=$system,upperdir=$folder/upper,workdir=$folder/work" "$root"
  bind "$folder/var-lib" /var/lib
  bind "$folder/var-log" /var/log
  bind "$folder/lab" /lab
  bind "$images" /images -o ro
  bind "$shared" /shared
  for path in run tmp dev; do mount -t tmpfs tmpfs "$root/$path"; done
}

# Only harmless devices: privileged pods get all that is here.
make_devices() {
  for device in null zero full random urandom tty kmsg; do cp -a "/dev/$device" "$root/dev/"; done
  mkdir "$root/dev/pts" "$root/dev/shm"
  mount -t devpts devpts -o newinstance,ptmxmode=666 "$root/dev/pts"
  ln -s pts/ptmx "$root/dev/ptmx"
  ln -s /proc/self/fd "$root/dev/fd"
}

# The kernel's settings are the real machine's, so they are read-only. Only those of the network are the node's own.
mount_proc() {
  mount -t proc proc "$root/proc"
  mount --bind -o ro "$root/proc/sys" "$root/proc/sys"
  mount --bind /proc/sys/net "$root/proc/sys/net"
  mkdir "$root/run/masks"
  mask sys/kernel/random/boot_id "$(cat /proc/sys/kernel/random/uuid)"
  mask sysrq-trigger ''
  # The kubelet insists on these values.
  mask sys/vm/overcommit_memory 1
  mask sys/vm/panic_on_oom 0
  mask sys/kernel/panic 10
  mask sys/kernel/panic_on_oops 1
  mask sys/kernel/keys/root_maxkeys 1000000
  mask sys/kernel/keys/root_maxbytes 25000000
}

mount_sys() {
  local mounts target type options
  mounts=$(cat /proc/mounts)
  mount -t sysfs sysfs -o ro "$root/sys"
  while read -r _ target type options _; do
    [[ $target == /sys/fs/cgroup* ]] || continue
    mkdir -p "$root$target"
    mount -t "$type" -o "${options/#ro,/rw,}" "$type" "$root$target"
  done <<<"$mounts"
  find /sys/fs/cgroup -maxdepth 1 -type l -exec cp -a {} "$root/sys/fs/cgroup/" \;
}

hostname "$name"
mount_disks
make_devices
mount_proc
mount_sys
echo "$name" >"$root/etc/hostname"
: >"$root/etc/resolv.conf"
mkdir -p "$root/old-root"
cd "$root"
pivot_root . old-root
exec env -i PATH=/usr/sbin:/usr/bin chroot . bash /lab/init.sh
