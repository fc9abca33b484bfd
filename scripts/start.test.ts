import { expect, it } from '@jest/globals';
import { run } from '../src/lab/programs.js';
import { projectPath } from '../src/lab/project.js';

it('says that it needs Linux before it installs anything', async () => {
  const onMac = `--import=data:text/javascript,Object.defineProperty(process,'platform',{value:'darwin'})`;
  // With no npm on the PATH, nothing can be installed or started.
  const result = await run(process.execPath, [onMac, projectPath('scripts/start.js')], { env: { PATH: '/absent' } });
  expect(result).toMatchObject({ code: 1, stderr: 'error: the lab needs Linux. Use a Linux VM or container.\n' });
});
