// The schemas in this directory are the snapshot's allow-list: a field they do not name is dropped.
import * as v from 'valibot';
import { isRecord } from '../../util/json.ts';
import { isQuantity } from '../quantity.ts';

export const INT32_MAX = 2 ** 31 - 1;

/** An optional field. YAML spells "absent" as null too (`creationTimestamp: null`). */
export function optional<Schema extends v.GenericSchema>(schema: Schema) {
  // A default of undefined is much cheaper than a transform, on every field of every pod.
  return v.nullish(schema, () => undefined) as unknown as v.OptionalSchema<Schema, undefined>;
}

const isScalar = (value: unknown): value is string | number | boolean =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';

const isScalarOrNull = (value: unknown): boolean => value === null || isScalar(value);

/** Unquoted YAML turns names such as 2024 into numbers. */
export const text = v.pipe(
  v.custom<string | number | boolean>(isScalar, 'must be text'),
  v.transform(String),
);
export const optionalText = optional(text);
export const optionalTexts = optional(v.array(text));
export const optionalFlag = optional(v.boolean('must be true or false'));

export function wholeNumber(least: number, most = INT32_MAX) {
  const range = `${least} to ${most}${most === INT32_MAX ? ' (int32)' : ''}`;
  return v.custom<number>(
    (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
    ({ received }) =>
      `is ${received}, but must be a whole number from ${range}${/^"\d+"$/.test(received) ? ', without quotes' : ''}`,
  );
}
export const optionalCount = optional(wholeNumber(0));

export const quantity = v.pipe(
  text,
  v.check(isQuantity, ({ received }) => `is ${received}, not a quantity such as 500m, 2 or 128Mi`),
);

export const timestamp = v.custom<string>(
  (value) => typeof value === 'string' && /^\d{4}-/.test(value) && !isNaN(Date.parse(value)),
  ({ received }) => `is ${received}, not an RFC 3339 time`,
);
export const optionalTime = optional(timestamp);

export type StringMap = Record<string, string>;

// Not v.record, which drops keys such as "prototype" that are valid labels.
export const stringMap = v.pipe(
  v.custom<Record<string, string | number | boolean | null>>(
    (map) => isRecord(map) && Object.values(map).every(isScalarOrNull),
    'must map names to text',
  ),
  v.transform((map): StringMap => {
    if (Object.values(map).every((value) => typeof value === 'string')) return map as StringMap;
    return Object.fromEntries(Object.entries(map).map(([key, item]) => [key, String(item ?? '')]));
  }),
);

export function keepKeys(map: StringMap | undefined, keep: (key: string) => boolean) {
  const kept = Object.entries(map ?? {}).filter(([key]) => keep(key));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export const quantities = optional(v.record(v.string(), quantity));

export const labelSelector = v.object({
  matchLabels: optional(stringMap),
  matchExpressions: optional(
    v.array(v.object({ key: text, operator: text, values: optionalTexts })),
  ),
});
export type LabelSelector = v.InferOutput<typeof labelSelector>;

export const objectReference = v.object({ apiVersion: optionalText, kind: text, name: text });
export type ObjectReference = v.InferOutput<typeof objectReference>;

const condition = v.object({
  type: text,
  status: text,
  reason: optionalText,
  message: optionalText,
  lastTransitionTime: optionalTime,
});
export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}
export const conditions = optional(v.array(condition));

export function conditionOf(
  object: { status?: { conditions?: Condition[] } } | undefined,
  type: string,
): Condition | undefined {
  return object?.status?.conditions?.find((entry) => entry.type === type);
}

/** "apps/v1" is in group "apps"; "v1" is in the core group, "". */
export function groupOf(apiVersion = ''): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}
