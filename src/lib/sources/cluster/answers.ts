// A proxy can answer 200 with JSON of its own, which must not pass for an empty list or a bare object.
import { maskUrls } from '../../snapshot/mask-urls.ts';
import { isRecord } from '../../util/json.ts';
import { ApiError } from './api-error.ts';

const EXCERPT = 200;
/** Servers refuse a URL of about this length, so no more of a body is searched for one. */
const LONGEST_URL = 2 ** 14;

/** The start of an answer, for a message. It is masked first: a password that is cut in two has lost its @. */
export function excerptOf(body: string): string {
  return maskUrls(body.slice(0, LONGEST_URL)).slice(0, EXCERPT).trim();
}

function notKubernetes(answer: unknown): ApiError {
  return new ApiError(
    200,
    `the answer is not from a Kubernetes API: ${excerptOf(JSON.stringify(answer))}`,
  );
}

export function asList(answer: unknown, field = 'items'): unknown {
  const isList =
    isRecord(answer) &&
    (field in answer || 'admitted' in answer || String(answer.kind).endsWith('List'));
  if (!isList) throw notKubernetes(answer);
  return answer;
}

export function asObject(answer: unknown): object {
  if (!isRecord(answer) || !isRecord(answer.metadata) || answer.kind === 'Status')
    throw notKubernetes(answer);
  return answer;
}
