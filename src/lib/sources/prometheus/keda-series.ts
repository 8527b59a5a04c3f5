// The values that KEDA's operator exports for its triggers.
import { scaledObjectName, type Hpa } from '../../kube/hpa.ts';
import type { Metric } from '../../kube/metric.ts';
import { groupBy } from '../../util/lists.ts';
import type { Archive } from './archive.ts';
import { reduced } from './layout.ts';
import { isOneOf } from './promql.ts';
import { labelOf, type Row } from './rows.ts';

export const KEDA_VALUE = 'keda_scaler_metrics_value';

export async function readKedaValues(
  archive: Archive,
  read: (query: string) => Promise<Row[]>,
  hpas: Hpa[],
  probeAt: number,
): Promise<(hpa: Hpa, metric: Metric) => Row[]> {
  if (hpas.length === 0) return () => [];
  const namespaces = hpas.map(({ namespace }) => namespace);
  const { namings } = await archive.layout(KEDA_VALUE, namespaces, probeAt);
  const names = isOneOf(
    'scaledObject',
    hpas.flatMap((hpa) => scaledObjectName(hpa) ?? []),
  );
  const rows = await read(
    reduced(namings, 'namespace,scaledObject,metric', (naming) =>
      archive.select(KEDA_VALUE, naming, namespaces, names),
    ),
  );
  const found = groupBy(rows, (row) =>
    ['namespace', 'scaledObject', 'metric'].map((label) => labelOf(row, label)).join('/'),
  );
  return (hpa, metric) =>
    found.get([hpa.namespace, scaledObjectName(hpa), metric.name].join('/')) ?? [];
}
