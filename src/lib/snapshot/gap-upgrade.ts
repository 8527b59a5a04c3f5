// Files from the first release say what a gap is about only in its name.
import * as v from 'valibot';
import type { ObjectReference } from '../kube/objects/fields.ts';
import type { Topic } from './gap.ts';

const oldGap = v.looseObject({
  metadata: v.looseObject({ name: v.string() }),
  about: v.optional(v.never()),
  candidates: v.optional(v.array(v.string())),
});

function topicNamed(name: string): Topic {
  const metric = /^(?:Pods|Object|External) ([^{]*)\{/.exec(name)?.[1];
  if (metric !== undefined) return { type: 'Metric', query: name, name: metric };
  const [kind = '', ...rest] = name.split('/');
  if (rest.length > 1) return { type: 'Target', key: name };
  if (rest[0] !== undefined) return { type: 'Object', kind, name: rest[0] };
  if (/^(custom\.|external\.)?metrics\.k8s\.io$/.test(name)) return { type: 'Api', group: name };
  const [resource = '', hpa] = name.split(' of ');
  return { type: 'List', resource, hpa };
}

function referenceNamed(candidate: string): ObjectReference[] {
  const [, apiVersion, kind, name] = /^(\S+) (\S+)\/(\S+)$/.exec(candidate) ?? [];
  return kind && name ? [{ apiVersion, kind, name }] : [];
}

export function upgradeGap(raw: unknown): unknown {
  if (!v.is(oldGap, raw)) return raw;
  return {
    ...raw,
    about: topicNamed(raw.metadata.name),
    similar: raw.candidates?.flatMap(referenceNamed),
  };
}
