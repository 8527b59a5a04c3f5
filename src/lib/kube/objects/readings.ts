import * as v from 'valibot';
import { conditions, optional, optionalText, quantity } from './fields.ts';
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
