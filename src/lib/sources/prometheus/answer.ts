// What a Prometheus answers, and what stands in front of one.
import { UserError } from '../../util/errors.ts';
import { fieldsIn, listIn, parseJsonOrSkip, textIn } from '../../util/json.ts';
import { SECOND } from '../../util/time.ts';
import { excerptOf } from '../cluster/answers.ts';
import type { Endpoint } from './endpoint.ts';
import type { Row } from './rows.ts';

export interface Reply {
  status: number;
  text: string;
  retryAfter?: string;
  location?: string;
}

export interface Answer {
  rows: Row[];
  warnings: string[];
}

/** The query would have worked on a shorter range. */
export class TooMuch extends UserError {}

const TOO_MUCH =
  /too many samples|exceeded maximum resolution|too many points|samples? limit|max(imum)?[- ]?(number of )?(fetched|samples|chunks)|maxSamplesPer|maxPointsPer|time range exceeds/i;

function rowOf(result: unknown): Row {
  const { metric, value, values } = fieldsIn(result);
  const samples = value === undefined ? listIn(values) : [value];
  const row = {
    labels: fieldsIn(metric) as Row['labels'],
    times: new Float64Array(samples.length),
    values: new Float64Array(samples.length),
  };
  for (let index = 0; index < samples.length; index++) {
    const sample = listIn(samples[index]);
    row.times[index] = Math.round(Number(sample[0]) * SECOND);
    // Neither "+Inf" nor "NaN" is a number here, so both count as no value.
    row.values[index] = Number(sample[1]);
  }
  return row;
}

/** The server gave up on the query, and would again. */
export const timedOut = ({ text }: Reply): boolean =>
  fieldsIn(parseJsonOrSkip(text)).errorType === 'timeout';

function failureOf({ status, text, location }: Reply, endpoint: Endpoint): UserError {
  const { name, ifDenied, ifUnreachable } = endpoint;
  const body = fieldsIn(parseJsonOrSkip(text));
  const ofPrometheus = textIn(body.error);
  const said = excerptOf(ofPrometheus ?? textIn(body.message) ?? text);
  const answered = `${name} answered ${status}${said === '' || said.startsWith('<') ? '' : `: ${said}`}`;
  if (status >= 300 && status < 400) {
    return new UserError(
      `${name} redirects to ${excerptOf(location?.split('?')[0] ?? 'another address')}, and a redirect is not followed`,
      `If that is Prometheus, give it to --prometheus. If it is a login page: ${ifDenied}`,
    );
  }
  if (status === 401 || status === 403) return new UserError(answered, ifDenied);
  if (status === 404 && body.kind === 'Status')
    return new UserError(answered, "Check the Service's name: kubectl get services -A");
  const askForLess = 'Ask for a shorter time with --since, or for fewer HPAs.';
  if (TOO_MUCH.test(ofPrometheus ?? text)) return new TooMuch(answered, askForLess);
  if (status === 429) return new UserError(answered, 'Try again when it is less busy.');
  if (status === 400 && /parse error|regexp/.test(ofPrometheus ?? ''))
    return new UserError(answered, 'Check --prometheus-selector.');
  if (ofPrometheus !== undefined) return new UserError(answered, askForLess);
  if (status >= 500) return new UserError(answered, ifUnreachable);
  return new UserError(
    status === 200 ? `${name} does not answer as Prometheus does` : answered,
    'Check the address and its path prefix, such as /prometheus on Mimir or /select/0/prometheus on a VictoriaMetrics cluster.',
  );
}

export function readAnswer(reply: Reply, endpoint: Endpoint): Answer {
  const body = fieldsIn(reply.status === 200 ? parseJsonOrSkip(reply.text) : undefined);
  const { result } = fieldsIn(body.data);
  // Some back ends give null for no series.
  if (body.status !== 'success' || !(Array.isArray(result) || result === null))
    throw failureOf(reply, endpoint);
  const warnings = listIn(body.warnings).map((warning) => excerptOf(String(warning)));
  if (body.isPartial === true) warnings.push('the answer is partial');
  return { rows: listIn(result).map(rowOf), warnings };
}
