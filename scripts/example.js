// Captures examples/starting-pods.json from a real control plane: the HPA has just doubled a
// Deployment, and the two new pods are still starting.
import { writeFileSync } from 'node:fs';
import { ControlPlane } from '../test/cluster/harness/control-plane.js';
import { serve, stage } from '../test/cluster/harness/stage.js';
import { busy, hpaOf, podOf, workloadOf } from '../test/support/objects.js';
import { succeed, until } from '../test/support/run.js';

const plane = await ControlPlane.start();
const before = { name: 'web', namespace: 'shop', pods: busy(2, '100m', { probe: true }) };
const after = {
  ...before,
  pods: [...before.pods, ...busy(2, '900m', { ready: 'False', age: 0, probe: true })],
};
const reason = async () => (await plane.api.get(hpaOf(before))).status.conditions?.[0].reason;

await stage(plane, before);
plane.startController();
await until('the scale-up', async () => (await reason()) === 'SucceededRescale');
for (const index of [2, 3])
  await plane.api.create(podOf(after, after.pods[index], index, Date.now()).object);
await plane.api.patch(workloadOf(after), { status: { replicas: 4 } }, '/status');
serve(plane, after);
await until('the next sync', async () => (await reason()) === 'ReadyForNewScale');

writeFileSync(
  'examples/starting-pods.json',
  await succeed(plane.plugin(['snapshot', 'web', '-n', 'shop'])),
);
console.log(await succeed(plane.kubectl(['describe', 'hpa', 'web', '-n', 'shop'])));
await plane.stop();
