# Cautious rules for Debian and Ubuntu nodes that run containerd and a kubelet under systemd. Any change that is not
# named here, such as a new kernel, libc6, systemd or dbus, still means drain and reboot. Do not cover the package
# linux-base: Ubuntu lists a new kernel under that name.
#
# The agent needs:
#   --watch-path=/etc/containerd --watch-path=/var/lib/kubelet/config.yaml
#   --watch-path=/etc/systemd/system/containerd.service.d     (only if that folder exists)
#   --allow-unit=containerd.service --allow-unit=kubelet.service
# and for the rules that name units:
#   --needrestart --allow-unit=chrony,cron,rsyslog,ssh,systemd-timesyncd
apiVersion: rekindle.dev/v1alpha1
kind: RebootPolicy
metadata:
  name: debian
spec:
  # A node still looks Ready for up to a minute after its kubelet has stopped reporting.
  verify: { stableFor: 1m }
  rules:
    # containerd reads its registry hosts and their certificates at each pull, if config_path names this folder.
    - files: ['/etc/containerd/certs.d/**']
      actions: [{ type: None }]

    # Containers outlive a restart of containerd, but this file also chooses the cgroup driver, the snapshotter and the
    # runtimes, which must not change under running pods. Removing it brings back every default at once: that reboots.
    - files: ['/etc/containerd/config.toml', '/etc/containerd/conf.d/*.toml']
      changes: [Added, Modified]
      actions: [{ type: Drain }, { type: Restart, unit: containerd.service }]

    # A drop-in, such as a proxy setting, needs systemd to read it. It can change KillMode or Delegate, so pods go first.
    - files: ['/etc/systemd/system/containerd.service.d/*.conf']
      actions: [{ type: Drain }, { type: DaemonReload }, { type: Restart, unit: containerd.service }]

    # The kubelet reads its configuration only when it starts. New reservations or eviction limits could make it throw
    # out pods with no regard for their disruption budgets, so they are evicted properly first.
    - files: ['/var/lib/kubelet/config.yaml']
      changes: [Modified]
      actions: [{ type: Drain }, { type: Restart, unit: kubelet.service }]

    # With --needrestart: services that run old code after an update. Pods do not notice a restart of these few.
    #
    # Leave the others to a reboot. A restart of dbus, systemd-logind or the network's services can cut the node off, one
    # of unattended-upgrades ends an upgrade halfway, and containerd's shims outlive a restart of containerd.
    - units: [chrony.service]
      changes: [Modified]
      actions: [{ type: DaemonReload }, { type: Restart, unit: chrony.service }]
    - units: [cron.service]
      changes: [Modified]
      actions: [{ type: DaemonReload }, { type: Restart, unit: cron.service }]
    - units: [rsyslog.service]
      changes: [Modified]
      actions: [{ type: DaemonReload }, { type: Restart, unit: rsyslog.service }]
    - units: [ssh.service]
      changes: [Modified]
      actions: [{ type: DaemonReload }, { type: Restart, unit: ssh.service }]
    - units: [systemd-timesyncd.service]
      changes: [Modified]
      actions: [{ type: DaemonReload }, { type: Restart, unit: systemd-timesyncd.service }]

    # A new kubelet may be of another minor version, for which Kubernetes asks for a drain.
    - units: [kubelet.service]
      changes: [Modified]
      actions: [{ type: Drain }, { type: DaemonReload }, { type: Restart, unit: kubelet.service }]
