import * as v from 'valibot';
import { conditions, optional, optionalText, optionalTexts, quantity, text } from './fields.ts';
import { plainMetadata } from './metadata.ts';

/** One answer of the custom or external metrics API. Its name is the query: see `metricQuery`. */
export const metricValues = v.object({
  metadata: plainMetadata,
  items: v.array(v.object({ pod: optionalText, value: quantity })),
});

export const apiService = v.object({
  metadata: plainMetadata,
  spec: v.object({
    group: optionalText,
    service: optional(v.object({ namespace: optionalText, name: optionalText })),
  }),
  status: optional(v.object({ conditions })),
});

/**
 * Something that was asked for and not received. Its name says what: a resource such as `pods`, a
 * target key or a metric query. An empty namespace covers all of them.
 */
export const gap = v.object({
  metadata: plainMetadata,
  cause: v.picklist([
    'Forbidden',
    'NotFound',
    'UnknownKind',
    'NoScale',
    'Failed',
    'TimedOut',
    'NotInFiles',
    'Malformed',
  ]),
  message: v.nullish(text, ''),
  permission: optionalText,
  /** For a missing target: what the author may have meant, as "apiVersion Kind/name". */
  candidates: optionalTexts,
});
export type Gap = v.InferOutput<typeof gap>;
