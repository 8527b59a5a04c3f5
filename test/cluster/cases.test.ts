import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CASES } from '../support/cases.js';
import { workloadOf } from '../support/objects.js';
import { succeed } from '../support/run.js';
import { ControlPlane } from './harness/control-plane.js';
import { firstOutcomes, keyOf, stage } from './harness/stage.js';

const SETTINGS = { 'downscale-stabilization': '0s', 'sync-period': '1s' };
let plane, predicted, real;

beforeAll(async () => {
  plane = await ControlPlane.start();
  await plane.defineScalableKinds();
  await stage(plane, ...CASES.map((entry) => ({ ...entry, noWorkload: Boolean(entry.writer) })));
  for (const entry of CASES.filter(({ writer }) => writer))
    await plane.api.apply(workloadOf(entry), entry.writer);
  predicted = await plane.items(['explain', '-A', 'web'], SETTINGS);
  if (process.env.KUBECTL_HPA_RECORD) {
    const snapshot = await succeed(
      plane.plugin(['snapshot', '-A', '--downscale-stabilization=0s']),
    );
    writeFileSync('test/fixtures/cases.json.gz', gzipSync(snapshot));
  }
  real = await firstOutcomes(plane, CASES, SETTINGS);
});
afterAll(() => plane?.stop());

test.each(CASES)('$origin', (entry) => {
  const { desiredReplicas, conditions, reason, summary } = predicted.find(
    (item) => keyOf(item) === keyOf(entry),
  );
  expect(real[keyOf(entry)].desiredReplicas).toBe(entry.desired);
  expect({ desiredReplicas, conditions }).toEqual(real[keyOf(entry)]);
  expect(reason).toBe(entry.reason);
  for (const phrase of entry.says) expect(summary).toMatch(phrase);
});
