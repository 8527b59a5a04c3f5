import { resolveSettings } from '../../src/lib/decision/settings.ts';
import { decideCase } from '../../src/lib/memory/case.ts';
import { explain } from '../../src/lib/explain/explain.ts';
import { Inventory } from '../../src/lib/snapshot/inventory.ts';
import { Store } from '../../src/lib/snapshot/store.ts';
import { readFiles } from '../../src/lib/sources/files/read-files.ts';
import { at, dumpOf } from './objects.js';
import { tempFile } from './run.js';

export const NOW = Date.parse('2026-03-01T03:12:00Z');
export const ago = (seconds) => at(NOW, seconds);

export const snapshotOf = (...files) => readFiles(files, { names: [], labels: [] }, () => {});

export function casesOf(snapshot, overrides = {}) {
  const settings = resolveSettings(overrides, snapshot);
  return new Inventory(Store.of(snapshot))
    .subjects(snapshot.selected)
    .map((subject) => decideCase(subject, settings, snapshot.capturedAt));
}

export const explainAll = (snapshot, overrides) =>
  casesOf(snapshot, overrides).map((decided) => explain(decided));

export async function scenarioSnapshot(scenario) {
  return { ...(await snapshotOf(tempFile('dump.json', dumpOf(scenario, NOW)))), capturedAt: NOW };
}

/** The explanation of a scenario's HPA, by default with no scale-down window. */
export async function explained(scenario, overrides = { downscaleStabilization: 0 }) {
  return explainAll(await scenarioSnapshot(scenario), overrides).find(
    ({ name }) => name === (scenario.name ?? 'web'),
  );
}

/** The status that a sync on one cpu metric leaves. */
export function statusOf(
  currentReplicas,
  desiredReplicas,
  averageUtilization,
  able = 'ReadyForNewScale',
  limited = 'DesiredWithinRange',
) {
  return {
    currentReplicas,
    desiredReplicas,
    currentMetrics: [
      { type: 'Resource', resource: { name: 'cpu', current: { averageUtilization } } },
    ],
    conditions: [
      { type: 'AbleToScale', status: 'True', reason: able },
      { type: 'ScalingActive', status: 'True', reason: 'ValidMetricFound' },
      {
        type: 'ScalingLimited',
        status: limited === 'DesiredWithinRange' ? 'False' : 'True',
        reason: limited,
      },
    ],
  };
}
