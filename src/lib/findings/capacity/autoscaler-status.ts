import yaml from 'js-yaml';
import * as v from 'valibot';
import { optional, optionalCount, text } from '../../kube/objects/fields.ts';

export interface NodeGroup {
  name: string;
  target: number;
  min: number;
  max: number;
}

const health = v.object({
  cloudProviderTarget: optionalCount,
  minSize: optionalCount,
  maxSize: optionalCount,
});
const yamlStatus = v.object({
  autoscalerStatus: text,
  nodeGroups: optional(v.array(v.object({ name: text, health }))),
});

/** The groups in the cluster autoscaler's status: text up to 1.29, then YAML. Undefined if it is neither. */
export function nodeGroupsIn(status: string): NodeGroup[] | undefined {
  if (status.trimStart().startsWith('Cluster-autoscaler status at')) {
    const groups = status.matchAll(
      /^\s*Name:\s+(\S+)\s+Health:.*cloudProviderTarget=(\d+) \(minSize=(\d+), maxSize=(\d+)\)/gm,
    );
    return [...groups].map(([, name = '', target, min, max]) => ({
      name,
      target: Number(target),
      min: Number(min),
      max: Number(max),
    }));
  }
  try {
    return (v.parse(yamlStatus, yaml.load(status)).nodeGroups ?? []).map(({ name, health }) => ({
      name,
      target: health.cloudProviderTarget ?? 0,
      min: health.minSize ?? 0,
      max: health.maxSize ?? 0,
    }));
  } catch {
    return undefined;
  }
}
