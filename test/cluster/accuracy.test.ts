import { mkdirSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hpaOf } from '../support/objects.js';
import { times } from '../support/random.js';
import { succeed } from '../support/run.js';
import { NEWEST, VERSIONS } from './harness/binaries.js';
import { asFlags, ControlPlane } from './harness/control-plane.js';
import { generate } from './harness/generator.js';
import { firstOutcomes, keyOf, stage } from './harness/stage.js';

const SLICE = Number(process.env.KUBECTL_HPA_TEST_SLICE ?? 1);
const RECORDED_PER_BATCH = 100;

const PROFILES = [
  { 'downscale-stabilization': '0s' },
  { tolerance: '0.2', 'cpu-initialization-period': '20m', 'initial-readiness-delay': '1m' },
  {
    tolerance: '0.05',
    'cpu-initialization-period': '0s',
    'initial-readiness-delay': '0s',
    'downscale-stabilization': '0s',
  },
  {},
];

describe.each(VERSIONS)('the first decision of the real %s controller', (version) => {
  const minor = Number(version.split('.')[1]);
  const gates = [
    'HPAScaleToZero=true',
    ...(minor < 27 ? ['HPAContainerMetrics=true'] : []),
    ...(minor >= 33 ? ['HPAConfigurableTolerance=true'] : []),
  ].join(',');
  const batches = version === NEWEST ? 4 : 2;
  const size = Math.ceil((version === NEWEST ? 500 : 250) * SLICE);
  const reasons = new Set();
  let plane;

  beforeAll(async () => {
    plane = await ControlPlane.start({
      version,
      featureGates: gates,
      customVersion: minor % 2 ? 'v1beta1' : 'v1beta2',
    });
    await plane.defineScalableKinds();
    const overhead = { podFixed: { cpu: '50m', memory: '20Mi' } };
    await plane.api.create({
      apiVersion: 'node.k8s.io/v1',
      kind: 'RuntimeClass',
      metadata: { name: 'sandbox' },
      handler: 'sandbox',
      overhead,
    });
  });
  afterAll(() => plane?.stop());

  test.each(times(batches, (batch) => batch))(
    `is predicted in batch %i of ${size} scenarios`,
    async (batch) => {
      // In the third batch the API server stores these fields, but the controller's gates are off.
      const settings = {
        ...PROFILES[batch],
        'sync-period': '2s',
        'feature-gates':
          batch === 2 ? 'HPAConfigurableTolerance=false,PodLevelResources=false' : gates,
      };
      const features = {
        tolerance: Number(settings.tolerance ?? 0.1),
        scaleToZero: true,
        containerMetrics: true,
        sidecars: minor >= 29,
        perHpaTolerance: minor >= 33,
        podLevel: minor >= 34,
      };
      const staged = times(size, (index) =>
        generate(minor * 10_000 + batch * 1000 + index, features),
      ).flat();
      const scenarios = staged.filter(({ isRival }) => !isRival);
      await stage(plane, ...staged);

      const explained = new Map(
        (await plane.items(['explain', '-A'], settings)).map((item) => [keyOf(item), item]),
      );
      const byName = await plane.items(
        ['explain', '-n', scenarios[0].namespace, ...scenarios.slice(0, 8).map(({ name }) => name)],
        settings,
      );
      const recorded = scenarios.slice(0, RECORDED_PER_BATCH);
      const snapshot =
        process.env.KUBECTL_HPA_RECORD &&
        (await succeed(
          plane.plugin([
            'snapshot',
            '-A',
            ...recorded.map(({ name }) => name),
            ...asFlags(settings),
          ]),
        ));
      const real = await firstOutcomes(plane, staged, settings);
      await plane.stopController();
      await Promise.all(staged.map((scenario) => plane.api.delete(hpaOf(scenario))));

      if (snapshot) {
        mkdirSync('test/fixtures/recorded', { recursive: true });
        const outcomes = Object.fromEntries(
          recorded.map((scenario) => [keyOf(scenario), real[keyOf(scenario)]]),
        );
        writeFileSync(
          `test/fixtures/recorded/${version}-${batch}.json.gz`,
          gzipSync(JSON.stringify({ snapshot: JSON.parse(snapshot), outcomes })),
        );
      }
      for (const item of [
        ...scenarios.map((scenario) => explained.get(keyOf(scenario))),
        ...byName,
      ]) {
        const { desiredReplicas, conditions, reason, summary, agreement } = item;
        expect
          .soft({ desiredReplicas, conditions }, `${keyOf(item)}: ${summary}`)
          .toEqual(real[keyOf(item)]);
        expect(agreement.state).toBe('NoStatus');
        expect(summary).not.toMatch(/undefined|NaN|Infinity|\.\.| {2}| \./);
        reasons.add(reason);
      }
    },
  );

  if (version !== NEWEST || SLICE < 1) return;
  test('was reached for every reason', () => {
    // All 20 reason codes but Undetermined, which needs input to be withheld.
    expect(reasons.size).toBe(19);
  });
});
