#!/usr/bin/env bash
# PID 1 of a node, in its own root file system.
set -euo pipefail
(($$ == 1)) || exit 1

umount --lazy /old-root
# Without this, no volume can have HostToContainer propagation.
mount --make-rshared /

install -m 755 /lab/systemctl.sh /usr/bin/systemctl
ln -sf /usr/bin/systemctl /usr/local/bin/fake-systemctl
mkfifo /run/shutdown
[[ -s /etc/machine-id ]] || tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id

if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
  # With cgroup v2, a group that has processes cannot hand controllers to its children.
  mkdir /sys/fs/cgroup/init
  for pid in $(</sys/fs/cgroup/cgroup.procs); do echo "$pid" >/sys/fs/cgroup/init/cgroup.procs || true; done
  sed -E 's/\w+/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
fi

until [[ -e /sys/class/net/eth0 ]]; do sleep 0.05; done
ip -batch /lab/network
echo 1 >/proc/sys/net/ipv4/ip_forward

containerd --config=/lab/containerd.toml >>/lab/containerd.log 2>&1 &
until ctr version >/dev/null 2>&1; do sleep 0.1; done
if [[ ! -e /var/lib/images-loaded ]]; then
  tar -C /images -c . | ctr --namespace=k8s.io images import -
  touch /var/lib/images-loaded
fi

kube-proxy --config=/lab/kube-proxy.json >>/lab/kube-proxy.log 2>&1 &
kubelet --config=/lab/kubelet.json --kubeconfig=/lab/kubeconfig --node-ip="$(</lab/address)" >>/lab/kubelet.log 2>&1 &

read -r </run/shutdown
