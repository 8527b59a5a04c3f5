import { expect, test } from 'vitest';
import { actualBeside } from '../../src/lib/simulation/actual.ts';

const MINUTE = 60_000;

test('time that is left out of the comparison with what ran is named', () => {
  // Two hours of one pod, a sync a minute. It really was at zero from minute 30 until 60.
  const run = { replicas: new Int32Array(120).fill(1), peakReplicas: 1 };
  const ran = { times: [0, 30 * MINUTE, 60 * MINUTE], values: [1, 0, 1] };
  const setup = {
    settings: { syncPeriod: MINUTE },
    metricsLag: 0,
    load: { duration: 120 * MINUTE },
  };
  // A hole lies between two samples: minutes 30 to 59, and 91 to 100.
  const holes = [
    { start: 29 * MINUTE, end: 60 * MINUTE },
    { start: 90 * MINUTE, end: 101 * MINUTE },
  ];
  const { podHours, summary } = actualBeside(run, ran, holes, setup);
  expect(podHours).toBe(2 - 0.5);
  expect(summary).toMatch(/under 1% .*, leaving out 30m at zero replicas and 10m without data\.$/);
});
