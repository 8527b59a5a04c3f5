// A proxy can answer 200 with JSON of its own, which must not pass for an empty list or a bare object.
import { isRecord } from '../../util/json.ts';
import { ApiError } from './api-error.ts';

function notKubernetes(answer: unknown): ApiError {
  return new ApiError(
    200,
    `the answer is not from a Kubernetes API: ${JSON.stringify(answer).slice(0, 200)}`,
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
