#!/usr/bin/env bash
# Makes the disk that every guest starts from: disk.sh SYSTEM IMAGES FOLDER
# It runs as PID 1 of its own namespaces, so its mounts and its containerd end with it.
set -euo pipefail
(($$ == 1)) || exit 1

system=$1 images=$2 folder=$3
root=$folder/root

mkdir -p "$root" "$folder"/{upper,work,containerd}
mount -t overlay overlay -o "lowerdir=$system,upperdir=$folder/upper,workdir=$folder/work" "$root"
mkdir -p "$root/lab" "$root/var/lib/containerd"

cp -r "$(dirname "$0")/units/." "$root/etc/systemd/system"
for unit in apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer fstrim.timer getty.target; do
  ln -s /dev/null "$root/etc/systemd/system/$unit"
done
tr -d - </proc/sys/kernel/random/uuid >"$root/etc/machine-id"
rm -f "$root/etc/hostname" "$root/etc/resolv.conf"
# A shutdown waits this long for the pods' sandboxes, which ignore SIGTERM.
echo DefaultTimeoutStopSec=5s >>"$root/etc/systemd/system.conf"

# An emulated guest would take minutes to unpack the images, so its containerd does that here.
mount --bind "$folder/containerd" "$root/var/lib/containerd"
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/run"
echo 'version = 2
disabled_plugins = ["io.containerd.grpc.v1.cri"]' >"$root/run/containerd.toml"
chroot "$root" containerd --config=/run/containerd.toml --log-level=error &
until chroot "$root" ctr version &>/dev/null; do kill -0 $! && sleep 0.1 || exit 1; done
tar -C "$images" -c . | chroot "$root" ctr --namespace=k8s.io images import -
kill $!
wait
umount "$root/proc" "$root/run"

mke2fs -q -t ext4 -d "$root" "$folder/disk" 4G
