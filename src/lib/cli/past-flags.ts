// The flags that name a stretch of the past, and the Prometheus that has it.
import type { Interfaces } from '@oclif/core';
import type { PastOptions } from '../services/past.ts';
import { maskUrls } from '../snapshot/mask-urls.ts';
import {
  parseAddress,
  parseHeader,
  TENANT,
  type PrometheusOptions,
} from '../sources/prometheus/options.ts';
import { parseMatchers } from '../sources/prometheus/promql.ts';
import { UsageError } from '../util/errors.ts';
import { parsePastTime } from '../util/period.ts';
import { parsedFlag, repeatable, textFlag } from './flags.ts';

const ENV = 'KUBECTL_HPA_PROMETHEUS';
const group = { helpGroup: 'PROMETHEUS' };

export const prometheusFlags = {
  prometheus: textFlag('URL|svc/NS/NAME[:PORT]')({
    ...group,
    summary: `Where it is ($${ENV}, else found in the cluster)`,
  }),
  'prometheus-header': textFlag('NAME:VALUE')({
    ...group,
    ...repeatable,
    summary: `A header for it; put a secret in $${ENV}_TOKEN or _HEADERS`,
  }),
  'prometheus-tenant': textFlag('TENANT')({ ...group, summary: 'Its X-Scope-OrgID header' }),
  'prometheus-ca': textFlag('FILE')({ ...group, summary: 'Its certificate authority' }),
  'prometheus-selector': parsedFlag(
    parseMatchers,
    'labels such as cluster=prod',
    'LABEL=VALUE,...',
  )({ ...group, summary: 'Which cluster, where it holds several' }),
};

const A_TIME = 'a duration such as 12h or 7d, or a time such as 03:12 or 2026-01-31T03:12:00Z';

/** `usual` is the default of `--since`, for its help. */
export function pastFlags(usual?: string) {
  const pastTime = (helpValue: string) => parsedFlag(parsePastTime, A_TIME, helpValue);
  return {
    since: pastTime('DURATION|TIME')({
      summary: `How far back to look${usual ? ` (${usual})` : ''}`,
    }),
    until: pastTime('TIME')({ summary: 'Where to stop (now)' }),
    ...prometheusFlags,
  };
}

type PastFlags = Partial<Interfaces.InferredFlags<ReturnType<typeof pastFlags>>>;

/** A value may be a secret, so no message repeats it. */
function header(source: string, text: string): [string, string] {
  const parsed = parseHeader(text);
  if (!parsed)
    throw new UsageError(
      `${source} does not make an HTTP header`,
      'A header is "Name: value" in plain ASCII, on one line.',
    );
  return parsed;
}

function headersOf(flags: PastFlags): PrometheusOptions['headers'] {
  const [token, lines = ''] = [process.env[`${ENV}_TOKEN`]?.trim(), process.env[`${ENV}_HEADERS`]];
  const tenant = flags['prometheus-tenant'];
  return Object.fromEntries([
    ...(token ? [header(`${ENV}_TOKEN`, `authorization: Bearer ${token}`)] : []),
    ...lines.split('\n').flatMap((line) => (line.trim() ? [header(`${ENV}_HEADERS`, line)] : [])),
    ...(flags['prometheus-header'] ?? []).map((text) => header('--prometheus-header', text)),
    ...(tenant ? [header('--prometheus-tenant', `${TENANT}: ${tenant}`)] : []),
  ]);
}

function addressOf({ prometheus }: PastFlags): PrometheusOptions['address'] {
  const text = (prometheus ?? process.env[ENV])?.trim();
  const address = text ? parseAddress(text) : undefined;
  if (!text || address) return address;
  throw new UsageError(
    `${prometheus === undefined ? ENV : '--prometheus'} takes a URL such as http://localhost:9090, or svc/NAMESPACE/NAME[:PORT], not "${maskUrls(text.replace(/^.*@/s, ''))}"`,
  );
}

export function pastOptions(flags: PastFlags): PastOptions {
  return {
    since: flags.since,
    until: flags.until,
    prometheus: {
      address: addressOf(flags),
      headers: headersOf(flags),
      certificateAuthority: flags['prometheus-ca'],
      matchers: flags['prometheus-selector'] ?? [],
    },
  };
}
