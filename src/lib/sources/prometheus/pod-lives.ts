// How long pods took to start, and how often they restarted.
import type { Hpa } from '../../kube/hpa.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../util/time.ts';
import type { Archive } from './archive.ts';
import { readOwners } from './owners.ts';
import { BY_OWNER, CONTAINER, POD, PodQueries } from './pod-queries.ts';
import { duration } from './promql.ts';

/** Start-up times are taken from the pods of this last part of the period. */
const RECENT = DAY;

export interface PodLives {
  /** In milliseconds, one for each pod. */
  startups: number[];
  restarts: number;
}

export async function readPodLives(archive: Archive, hpas: Hpa[]): Promise<(hpa: Hpa) => PodLives> {
  const { prometheus, period, hpaLayout } = archive;
  const length = period.end - period.start;
  const [queries, byWorkload] = await Promise.all([
    PodQueries.for(archive, hpas, hpaLayout.interval ?? MINUTE, period.end),
    readOwners(archive, hpas),
  ]);

  const earliest = `min_over_time(%[${duration(Math.min(length, RECENT))}])`;
  const timeOf = (family: string) => queries.state(`kube_pod_${family}`, POD, [], earliest);
  const took = `${timeOf('status_ready_time')}-(${timeOf('created')} or ${timeOf('start_time')})`;

  const steps = Math.ceil(length / (6 * HOUR));
  const step = Math.ceil(length / steps);
  const span = `[${duration(step)}]`;
  const risen = `max_over_time(%${span})-min_over_time(%${span})`;
  const restarted = queries.state('kube_pod_container_status_restarts_total', CONTAINER, [], risen);
  const restartsByOwner = `sum by(${BY_OWNER})(${queries.withOwner(restarted, queries.owners(`max_over_time(%${span})`))})`;

  const [startups, restarts] = await Promise.all([
    prometheus
      .instant(queries.withOwner(took, queries.owners(earliest)), period.end)
      .then(byWorkload),
    prometheus
      .stepped(
        restartsByOwner,
        { ...period, start: period.end - (steps - 1) * step },
        step,
        hpas.length,
      )
      .then(byWorkload),
  ]);
  return (hpa) => ({
    startups: startups(hpa)
      .map(({ values }) => (values[0] ?? NaN) * SECOND)
      .filter((time) => time >= 0),
    restarts: restarts(hpa)
      .flatMap(({ values }) => [...values])
      .reduce((total, count) => total + count, 0),
  });
}
