import { expect, test } from 'vitest';
import { pastFixOf } from '../../src/lib/explain/past-fixes.ts';
import { fix, kubectl } from '../../src/lib/findings/fix.ts';

const steps = fix('Run:', kubectl('shop', 'rollout', 'undo', 'deployment/web'));
const unchanged = {
  rebuilt: { isOutdated: false },
  workload: {},
  hpa: { metrics: [{}], object: { spec: { metrics: [{}] } } },
};

test.each([
  ['a fault of the spec', 'SidecarDilutes', {}, true],
  ['a rollout of that time', 'UnevenLoad', {}, false],
  ['a spec that has changed', 'SidecarDilutes', { rebuilt: { isOutdated: true } }, false],
  ['a workload that was not read', 'RequestTooSmall', { workload: undefined }, false],
  ['a metric left out', 'SidecarDilutes', { hpa: { ...unchanged.hpa, metrics: [] } }, false],
])('whether the command is kept for %s', (_, code, differences, isKept) => {
  expect(pastFixOf({ code, fix: steps }, { ...unchanged, ...differences }) === steps).toBe(isKept);
});

test("a recording's command is kept, after a word on which state it is for", () => {
  const recorded = { ...unchanged, rebuilt: undefined };
  expect(pastFixOf({ code: 'UnevenLoad', fix: steps }, recorded)).toEqual([
    { type: 'Advice', text: expect.stringContaining('check that it still holds') },
    ...steps,
  ]);
});
