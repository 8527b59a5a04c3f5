import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide } from '../../src/lib/decision/decide.ts';
import { decisionInput } from '../../src/lib/decision/input.ts';
import { generate } from '../cluster/harness/generator.js';
import { casesOf, NOW, scenarioSnapshot } from '../support/analyse.js';
import { times } from '../support/random.js';

const features = { tolerance: 0.1, containerMetrics: true, sidecars: true, perHpaTolerance: true };
const cases = await Promise.all(
  times(200, async (seed) => casesOf(await scenarioSnapshot(generate(seed, features)[0]))[0]),
);
const anyCase = fc.constantFrom(...cases.filter(({ scale }) => scale));

const past = fc.integer({ min: 0, max: 700 }).map((seconds) => NOW - seconds * 1000);
const rescales = fc.array(fc.record({ pods: fc.integer({ min: 1, max: 30 }), at: past }), {
  maxLength: 3,
});
const anyHistory = fc.record({
  recommendations: fc.array(fc.record({ replicas: fc.nat(60), at: past }), { maxLength: 4 }),
  scaleUp: rescales,
  scaleDown: rescales,
});
const check = (property) => fc.assert(property, { seed: 1, numRuns: 2000 });

test('the count is never outside min and max while scaling is enabled', () => {
  check(
    fc.property(anyCase, anyHistory, (subject, history) => {
      const { reason, desired } = decide(
        decisionInput(subject, subject.settings),
        subject.settings,
        history,
        NOW,
      );
      fc.pre(reason !== 'ScalingDisabled' && reason !== 'FailedGetScale');
      expect(desired).toBeGreaterThanOrEqual(subject.hpa.minReplicas);
      expect(desired).toBeLessThanOrEqual(subject.hpa.maxReplicas);
    }),
  );
});

test('the order of pods and of samples is irrelevant', () => {
  const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });
  const reordered = anyCase.chain((subject) =>
    fc.tuple(fc.constant(subject), shuffled(subject.pods), shuffled(subject.podMetrics)),
  );
  check(
    fc.property(reordered, anyHistory, ([subject, pods, podMetrics], history) => {
      const outcome = (given) => {
        const { reason, desired, conditions } = decide(
          decisionInput(given, subject.settings),
          subject.settings,
          history,
          NOW,
        );
        return { reason, desired, conditions };
      };
      expect(outcome({ ...subject, pods, podMetrics })).toEqual(outcome(subject));
    }),
  );
});
