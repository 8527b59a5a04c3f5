import * as v from 'valibot';
import { optionalText, optionalTexts, text, timestamp } from '../kube/objects/fields.ts';
import { parseWith } from '../util/schema.ts';
import { toRfc3339 } from '../util/time.ts';
import { admit, COLLECTION_NAMES, type CollectionName, type Item } from './collections.ts';
import type { Selection } from './selection.ts';
import {
  API_VERSION,
  checkFormatVersion,
  clusterFacts,
  FORMAT_VERSION,
  type Snapshot,
} from './snapshot.ts';

/** A poll that is complete. */
export interface Poll {
  /** How many milliseconds ago it began. */
  took?: number;
  /** The watch has paused, so recent entries may be dated this many milliseconds later than usual. */
  backlog?: number;
  /** Undefined if it covered all. */
  namespaces?: string[];
  /** Metrics APIs that have yet to answer, so that it says nothing of the HPAs that use them. */
  awaiting?: string[];
  /** It is the late answer of this metrics API, and concerns only the HPAs that use it. */
  only?: string;
}

/** One thing that a watch takes in. A recording is these, one a line; `time` is epoch milliseconds. */
export type Entry = { time: number } & (
  | { op: 'start'; cluster: Snapshot['cluster']; selection: Selection }
  | { op: 'put'; collection: CollectionName; item: Item }
  | { op: 'remove'; collection: CollectionName; namespace: string; name: string }
  | ({ op: 'decide' } & Poll)
  | { op: 'disconnect' | 'notice'; message: string }
  | { op: 'reconnect' }
);

export type Put = Extract<Entry, { op: 'put' }>;

/** A wish that a namespace be polled before its turn. */
export interface PollRequest {
  namespace: string;
  /** After a change, such as a rescale, it matters. After a plain sync it only keeps polls in step. */
  after: 'change' | 'sync';
}

export const RECORDING_HEADER = { apiVersion: API_VERSION, kind: 'Recording' };

const collection = v.picklist(COLLECTION_NAMES);
const requirement = v.object({
  key: text,
  operator: v.picklist(['=', '!=', 'in', 'notin', 'exists', '!', '>', '<']),
  values: v.array(text),
});
const selection = v.object({
  names: v.array(v.object({ kind: optionalText, name: text })),
  namespace: optionalText,
  labels: v.array(requirement),
});
const time = v.pipe(timestamp, v.transform(Date.parse));

const line = v.variant('op', [
  v.object({ op: v.literal('start'), time, cluster: clusterFacts, selection }),
  v.object({ op: v.literal('put'), time, collection, item: v.unknown() }),
  v.object({ op: v.literal('remove'), time, collection, namespace: text, name: text }),
  v.object({
    op: v.literal('decide'),
    time,
    took: v.optional(v.number()),
    backlog: v.optional(v.pipe(v.number(), v.minValue(0))),
    namespaces: optionalTexts,
    awaiting: optionalTexts,
    only: optionalText,
  }),
  v.object({ op: v.picklist(['disconnect', 'notice']), time, message: text }),
  v.object({ op: v.literal('reconnect'), time }),
]);

export function entryToLine({ time: at, ...entry }: Entry): string {
  const header = entry.op === 'start' && { ...RECORDING_HEADER, formatVersion: FORMAT_VERSION };
  return JSON.stringify({ ...header, time: toRfc3339(at), ...entry });
}

export function entryFromLine(value: unknown): Entry {
  if (v.is(v.object({ op: v.literal('start') }), value)) checkFormatVersion(value, 'recording');
  const entry = parseWith(line, value);
  return entry.op === 'put' ? { ...entry, item: admit(entry.collection, entry.item) } : entry;
}
