// Puts scenarios on a real control plane, and reads back what the real controller makes of them.
import pLimit from 'p-limit';
import { hpaOf, podOf, workloadOf } from '../../support/objects.js';
import { until } from '../../support/run.js';

export const ALL_HPAS = '/apis/autoscaling/v2/horizontalpodautoscalers';
export const keyOf = ({ namespace, name }) => `${namespace}/${name}`;

/** Makes the adapter serve a scenario's metrics. */
export function serve({ adapter }, scenario, now = Date.now()) {
  const values = { ...scenario.values };
  (scenario.pods ?? []).forEach((pod, index) => {
    const { sample, custom } = podOf(scenario, pod, index, now);
    if (sample) adapter.setSample(sample);
    for (const { metadata, metric, value } of custom) {
      values[metric] = [
        ...(values[metric] ?? []),
        { pod: metadata, value, labels: { verb: 'GET' } },
      ];
    }
  });
  for (const [metric, entries] of Object.entries(values))
    adapter.values.set(`${scenario.namespace}/${metric}`, entries);
}

async function stageOne(plane, scenario) {
  const { api, adapter } = plane;
  const now = Date.now();
  await plane.namespace(scenario.namespace);
  serve(plane, scenario, now);
  const workload = workloadOf(scenario);
  if (scenario.kind === 'DeploymentConfig')
    adapter.deploymentConfigs.set(keyOf(scenario), workload);
  else if (!scenario.noWorkload) await api.create(workload);
  for (const [index, pod] of (scenario.pods ?? []).entries()) {
    const { object } = podOf(scenario, pod, index, now);
    if (object) await api.create(object);
  }
  if (!scenario.noHpa) await api.create(hpaOf(scenario));
}

export async function stage(plane, ...scenarios) {
  const limit = pLimit(16);
  await Promise.all(scenarios.map((scenario) => limit(stageOne, plane, scenario)));
}

/** The count and condition reasons in a status. A sync that stops early changes no count. */
export function outcomeOf({ status }, current) {
  const conditions = Object.fromEntries(
    status.conditions.map(({ type, reason }) => [type, reason]),
  );
  const decided =
    conditions.AbleToScale === 'SucceededRescale' ||
    conditions.ScalingActive === 'ValidMetricFound';
  const unchanged = conditions.AbleToScale === 'FailedGetScale' ? null : current;
  return { desiredReplicas: decided ? status.desiredReplicas : unchanged, conditions };
}

/**
 * Starts the controller and returns the first status it writes for each scenario. The controller
 * learns of a rival's pods only by syncing it, so an HPA that has one is created again afterwards.
 */
export async function firstOutcomes(plane, scenarios, settings) {
  const contested = scenarios.filter(({ hasRival }) => hasRival);
  await Promise.all(contested.map((scenario) => plane.api.delete(hpaOf(scenario))));
  const first = new Map();
  const stop = await plane.api.watch(ALL_HPAS, ({ object }) => {
    if (object.status?.conditions && !first.has(keyOf(object.metadata)))
      first.set(keyOf(object.metadata), object);
  });
  const allSynced = (some) =>
    until('first statuses', () => some.every((scenario) => first.has(keyOf(scenario))), {
      timeout: 240_000,
    });
  plane.startController(settings);
  await allSynced(scenarios.filter(({ hasRival }) => !hasRival));
  await Promise.all(contested.map((scenario) => plane.api.create(hpaOf(scenario))));
  await allSynced(contested);
  stop();
  return Object.fromEntries(
    scenarios.map((scenario) => [
      keyOf(scenario),
      outcomeOf(first.get(keyOf(scenario)), workloadOf(scenario).spec.replicas),
    ]),
  );
}
