// The way to a cluster's past, for every command that reads it from Prometheus.
import type { Hpa } from '../kube/hpa.ts';
import type { Archive } from '../sources/prometheus/archive.ts';
import type { PrometheusOptions } from '../sources/prometheus/options.ts';
import type { PastTime, Period } from '../util/period.ts';
import { connect } from './connect.ts';
import type { Inquiry, Reporter } from './inquiry.ts';

export interface PastOptions {
  since?: PastTime;
  until?: PastTime;
  prometheus: PrometheusOptions;
}

/** By the API server's clock, where there is one. */
export async function presentTime(inquiry: Inquiry): Promise<number> {
  return inquiry.files ? Date.now() : (await connect(inquiry)).client.now();
}

/** Finds the Prometheus that has these HPAs, and shows progress while `read` asks it. */
export async function readPast<T>(
  inquiry: Inquiry,
  wanted: { hpas: Hpa[]; period: Period; options: PrometheusOptions },
  { during, note }: Reporter,
  read: (archive: Archive) => Promise<T>,
): Promise<T> {
  const { openArchive } = await import('../sources/prometheus/open.ts');
  const { files, kubectlFlags, connection } = inquiry;
  const client = files ? undefined : (await connect(inquiry)).client;
  const search = { ...wanted, client, kubectlFlags, timeout: connection.requestTimeout };
  const archive = await during(
    () => 'Looking for the series in Prometheus',
    openArchive(search),
  ).finally(() => client?.close());
  const { prometheus } = archive;
  const { endpoint, progress, warnings } = prometheus;
  try {
    return await during(
      () => `Reading Prometheus: ${progress.answered} of ${progress.asked} queries`,
      read(archive),
    );
  } finally {
    prometheus.close();
    for (const warning of warnings)
      note(`The answer may be incomplete. ${endpoint.name} warns: ${warning}`);
  }
}
