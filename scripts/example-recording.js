// Records examples/spike.jsonl from a real control plane with default settings, in 36 minutes: a
// spike runs the HPA into its maximum, and a policy of 2 pods a minute slows the way down.
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ControlPlane } from '../test/cluster/harness/control-plane.js';
import { Kubelet } from '../test/cluster/harness/kubelet.js';
import { keyOf, stage } from '../test/cluster/harness/stage.js';
import { watching } from '../test/cluster/harness/watching.js';
import { busy, cpu } from '../test/support/objects.js';

const FILE = 'examples/spike.jsonl';
/** Minutes, and the millicores that the pods share meanwhile. */
const LOAD = [
  [4, 700],
  [2, 1300],
  [2, 2400],
  [6, 4400],
  [3, 3600],
  [19, 650],
];

const DEFAULTS = { 'sync-period': '15s', 'downscale-stabilization': '5m' };

const scenario = {
  name: 'web',
  namespace: 'shop',
  min: 2,
  max: 14,
  metrics: [cpu(50)],
  behavior: { scaleDown: { policies: [{ type: 'Pods', value: 2, periodSeconds: 60 }] } },
  template: { requests: { cpu: '500m' } },
  pods: busy(3, '233m', { requests: { cpu: '500m' } }),
  startup: 20_000,
};

const plane = await ControlPlane.start();
await stage(plane, scenario);
const kubelet = await new Kubelet(plane, [scenario]).start();
plane.startController();
rmSync(FILE, { force: true });
const watch = await watching(plane, ['web', '-n', 'shop', '--record', FILE], DEFAULTS);
for (const [minutes, total] of LOAD) {
  for (let tick = 0; tick < minutes * 4; tick++) {
    const { pods } = kubelet.workloads.get(keyOf(scenario));
    const share = Math.round(total / pods.filter(({ ready }) => ready).length);
    kubelet.measure(scenario, { cpu: `${share}m` });
    await sleep(15_000);
  }
}
await watch.end();
await kubelet.stop();
await plane.stop();
