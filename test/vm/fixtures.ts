import { guest } from './support.js';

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
