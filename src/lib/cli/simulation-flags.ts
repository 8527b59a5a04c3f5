import type { Interfaces } from '@oclif/core';
import { isQuantity } from '../kube/quantity.ts';
import type { SimulationOptions } from '../services/simulate.ts';
import type { ModelOptions } from '../services/simulation-setup.ts';
import { parseYaml } from '../sources/text.ts';
import { UsageError } from '../util/errors.ts';
import { isRecord } from '../util/json.ts';
import { durationFlag, parsedFlag, repeatable, textFlag, type CommonFlags } from './flags.ts';
import { pastFlags, pastOptions } from './past-flags.ts';

function parsePatch(text: string): Record<string, unknown> | undefined {
  try {
    // A patch has no use for aliases, and expanding them is unbounded.
    return /[\s[,]\*\w/.test(text) ? undefined : parseYaml(text).find(isRecord);
  } catch {
    return undefined;
  }
}

function parseResources(text: string): Record<string, string> | undefined {
  const pairs = text.split(',').map((pair) => pair.trim().split('='));
  return pairs.every(([name, value = '']) => name && isQuantity(value) && !value.startsWith('-'))
    ? (Object.fromEntries(pairs) as Record<string, string>)
    : undefined;
}

const countFlag = parsedFlag(
  (text) => (/^\d+$/.test(text) ? Number(text) : undefined),
  'a whole number',
  'N',
);
const candidate = { helpGroup: 'CANDIDATE' };
const model = { helpGroup: 'LOAD' };

const resourcesFlag = parsedFlag(
  parseResources,
  'pairs such as cpu=500m,memory=1Gi',
  'NAME=AMOUNT,...',
);

/** The load, and the pods that serve it. */
export const modelFlags = {
  load: textFlag('FILE')({ ...model, summary: 'A CSV, Prometheus JSON, or a recording' }),
  'load-factor': parsedFlag(
    (text) => (/^(\d{1,6}|\d{0,6}\.\d+)$/.test(text) && Number(text)) || undefined,
    'a number above 0 and under a million, such as 3 or 0.5',
    'FACTOR',
  )({ ...model, summary: 'Multiply the demand, as for a sale' }),
  capacity: textFlag('[METRIC=]AMOUNT')({
    ...model,
    ...repeatable,
    summary: 'What a pod can serve (its cpu request)',
  }),
  replicas: countFlag({ ...model, summary: "The starting count (the workload's)" }),
  requests: resourcesFlag({ ...model, summary: "Each pod's requests (the workload's)" }),
  limits: resourcesFlag({ ...model, summary: "Its cpu limit (the workload's); 0 for none" }),
  startup: durationFlag({ ...model, summary: 'How long a pod takes to be Ready (measured)' }),
  'metrics-lag': durationFlag({ ...model, summary: 'The age of cpu and memory samples (15s)' }),
};

export const simulationFlags = {
  patch: parsedFlag(
    parsePatch,
    'a merge patch in JSON or YAML, such as {"spec":{"maxReplicas":20}}',
    'PATCH',
  )({ ...candidate, char: 'p', summary: 'A merge patch, as kubectl patch takes it' }),
  with: textFlag('FILE')({ ...candidate, summary: "The candidate's whole manifest" }),
  min: countFlag({ ...candidate, summary: 'Another minReplicas' }),
  max: countFlag({ ...candidate, summary: 'Another maxReplicas' }),
  target: textFlag('[METRIC=]VALUE')({
    ...candidate,
    ...repeatable,
    summary: 'Another target: 70, or queue=30',
  }),
  ...modelFlags,
  ...pastFlags(),
};

export function modelOptions(
  flags: Partial<Interfaces.InferredFlags<typeof modelFlags>>,
): ModelOptions {
  const { load, replicas, requests, limits, startup, capacity } = flags;
  return {
    loadFile: load,
    loadFactor: flags['load-factor'],
    replicas,
    requests,
    limits,
    startup,
    capacity,
    metricsLag: flags['metrics-lag'],
  };
}

type SimulationFlags = CommonFlags & Partial<Interfaces.InferredFlags<typeof simulationFlags>>;

/** An address in the environment alone does not ask for the past. */
export function asksForPast({
  since,
  until,
  prometheus,
  load,
}: Pick<SimulationFlags, 'since' | 'until' | 'prometheus' | 'load'>): boolean {
  if (load === undefined) return (since ?? until ?? prometheus) !== undefined;
  if (since ?? until) {
    throw new UsageError(
      '--since and --until take the load from Prometheus, and --load from a file',
      'Give one or the other.',
    );
  }
  return false;
}

export function simulationOptions(flags: SimulationFlags): SimulationOptions {
  const { patch, min, max, target } = flags;
  return {
    edits: { patch, min, max, targets: target },
    candidateFile: flags.with,
    ...modelOptions(flags),
    past: asksForPast(flags) ? pastOptions(flags) : undefined,
  };
}
