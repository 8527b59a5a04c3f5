import type { Interfaces } from '@oclif/core';
import { isQuantity } from '../kube/quantity.ts';
import type { SimulationOptions } from '../services/simulate.ts';
import { parseYaml } from '../sources/text.ts';
import { isRecord } from '../util/json.ts';
import { durationFlag, parsedFlag, repeatable, textFlag, type CommonFlags } from './flags.ts';

function parsePatch(text: string): Record<string, unknown> | undefined {
  try {
    // A patch has no use for aliases, and expanding them is unbounded.
    return /[\s[,]\*\w/.test(text) ? undefined : parseYaml(text).find(isRecord);
  } catch {
    return undefined;
  }
}

function parseRequests(text: string): Record<string, string> | undefined {
  const pairs = text.split(',').map((pair) => pair.trim().split('='));
  return pairs.every(([name, value = '']) => name && isQuantity(value))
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
  load: textFlag('FILE')({ ...model, summary: 'A CSV, or a recording from watch --record' }),
  replicas: countFlag({ ...model, summary: "The starting count (the workload's)" }),
  requests: parsedFlag(
    parseRequests,
    'pairs such as cpu=500m,memory=1Gi',
    'NAME=AMOUNT,...',
  )({ ...model, summary: "Each pod's requests (the workload's)" }),
  startup: durationFlag({ ...model, summary: 'How long a pod takes to be Ready (measured)' }),
};

export function simulationOptions(
  flags: CommonFlags & Partial<Interfaces.InferredFlags<typeof simulationFlags>>,
): SimulationOptions {
  const { patch, min, max, target, load, replicas, requests, startup, output } = flags;
  return {
    edits: { patch, min, max, targets: target },
    candidateFile: flags.with,
    loadFile: load,
    replicas,
    requests,
    startup,
    withSteps: output === 'json' || output === 'yaml',
  };
}
