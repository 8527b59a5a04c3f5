import * as v from 'valibot';
import { optionalText, optionalTexts, text } from '../kube/objects/fields.ts';
import { plainMetadata } from '../kube/objects/metadata.ts';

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
