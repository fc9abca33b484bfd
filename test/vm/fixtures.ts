import { Image } from '../rigs/nodes/images.js';
import { eventually, guest, lab } from './support.js';

const write = (path: string, text: string) => `mkdir -p "$(dirname ${path})"\ncat >${path} <<'END'\n${text}\nEND\n`;

/** Builds /root/NAME.deb in the guest. */
export function buildPackage(name: string, postinst: string, depends = 'dpkg') {
  const control = [`Package: ${name}`, 'Version: 1', 'Architecture: all', `Depends: ${depends}`];
  return guest.run(`
    ${write(`/root/${name}/DEBIAN/control`, [...control, 'Maintainer: lab', 'Description: For a test'].join('\n'))}
    ${write(`/root/${name}/DEBIAN/postinst`, `#!/bin/sh\n${postinst}`)}
    chmod 755 /root/${name}/DEBIAN/postinst
    dpkg-deb -Znone --build /root/${name}`);
}

export const SETTINGS = '/etc/demo/settings';
export const UNIT = 'demo.service';

/** Starts a unit that reads its settings once. If they say `broken`, it crashes after five seconds, again and again. */
export function startUnit() {
  const program = `
    cp ${SETTINGS} /run/demo-settings
    grep -q broken /run/demo-settings || exec sleep infinity
    sleep 5
    exit 1`;
  const unit = '[Service]\nExecStart=sh /root/demo.sh\nRestart=always\n[Install]\nWantedBy=multi-user.target';
  return guest.run(`
    ${write(SETTINGS, 'first')}
    ${write('/root/demo.sh', program)}
    ${write(`/etc/systemd/system/${UNIT}`, unit)}
    systemctl enable --now ${UNIT}`);
}

/** The guest's only user of libevent. */
export const CACHE = 'memcached.service';

/** dpkg replaces the library's files, as it does for a new version. */
export const updateLibrary = () => guest.run('dpkg --install /root/libevent-*.deb');

/** A pod whose program is deleted while it runs. Left to itself, needrestart blames containerd for that. */
export async function startPodWithDeletedProgram(name: string) {
  const container = {
    name,
    image: Image.idle,
    imagePullPolicy: 'Never',
    command: ['sh', '-c', 'cp /bin/sleep /nap; exec /nap infinity'],
  };
  const spec = { containers: [container], hostNetwork: true, terminationGracePeriodSeconds: 0 };
  await lab.addPod(name, { node: guest.name, spec });
  await eventually(() => guest.run('rm /proc/$(pgrep --exact nap)/root/nap'));
}

/** For each running service, the ID of this run of it. */
export async function serviceRuns() {
  const ids = await guest.run(`systemctl show --state=running --property=Id,InvocationID '*.service'`);
  const pairs = [...ids.matchAll(/^Id=(.+)\nInvocationID=(.+)$/gm)].map(([, unit, id]) => [unit, id]);
  return Object.fromEntries(pairs.filter(([unit]) => !unit.startsWith('lab-shell')));
}

/** A script that installs the running kernel under a later version, which needrestart reads from the image itself. */
export function installKernel(running: string, newer: string) {
  return `LC_ALL=C sed 's/${running}/${newer}/' /boot/vmlinuz-${running} >/root/image; mv /root/image /boot/vmlinuz-${newer}`;
}
