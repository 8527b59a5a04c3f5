// The ways in which real stores hold more, less or other series than one clean scrape. Each takes
// series and gives series.
import { MINIMAL_PROFILE } from './exporters.js';
import { STALE } from './prometheus.js';

const isOfCadvisor = ({ labels }) => labels.__name__.startsWith('container_');
export const relabelled = (series, more) => ({ ...series, labels: { ...series.labels, ...more } });
const later = (series, by) => ({ ...series, times: series.times.map((time) => time + by) });

export function keeping(series, keeps) {
  const places = series.times.flatMap((time, index) =>
    keeps(time, series.values[index]) ? index : [],
  );
  return {
    ...series,
    times: places.map((index) => series.times[index]),
    values: places.map((index) => series.values[index]),
  };
}

export const minimalProfile = (all) =>
  all.filter(({ labels }) => new RegExp(`^(${MINIMAL_PROFILE})$`).test(labels.__name__));

export const doubledKubelet = (all) =>
  all.flatMap((series) =>
    isOfCadvisor(series)
      ? ['old-kubelet', 'kubelet'].map((service) => relabelled(series, { service }))
      : series,
  );

export const podTotalsAndPause = (all) =>
  all.flatMap((series) =>
    isOfCadvisor(series)
      ? [series, ...['', 'POD'].map((container) => relabelled(series, { container }))]
      : series,
  );

/** Without honor_labels, the labels of the exporter's own pod take their place. */
export const exportedLabels = (all) =>
  all.map((series) => {
    if (isOfCadvisor(series)) return series;
    const own = {
      namespace: 'monitoring',
      pod: 'kube-state-metrics-0',
      container: 'kube-state-metrics',
    };
    const moved = Object.keys(own).map((name) => [`exported_${name}`, series.labels[name] ?? '']);
    return relabelled(series, { ...own, ...Object.fromEntries(moved) });
  });

export const haPair = (all) =>
  all.flatMap((series) => [
    relabelled(series, { prometheus_replica: 'a' }),
    later(relabelled(series, { prometheus_replica: 'b' }), 7000),
  ]);

/** A series of cAdvisor then lingers for five minutes after its container. */
export const withoutStaleMarkers = (all) =>
  all.map((series) =>
    isOfCadvisor(series) ? keeping(series, (_, value) => value !== STALE) : series,
  );

export const outage = (start, end) => (all) =>
  all
    .map((series) => keeping(series, (time) => time < start || time >= end))
    .filter(({ times }) => times.length > 0);
