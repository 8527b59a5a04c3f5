import { hpaKey, normalizeHpa, type Hpa } from '../../kube/hpa.ts';
import { DEPLOYMENTS } from '../../kube/target.ts';
import {
  hpaEventsNeed,
  neighbourhoodOf,
  podMetricsNeeds,
  podNeeds,
  scalingEventsNeeds,
  scopeOf,
  selectsAll,
  type Scope,
} from '../../snapshot/needs/inputs.ts';
import { listNeed, type Analysis } from '../../snapshot/needs/need.ts';
import { selectHpas, type Selection } from '../../snapshot/selection.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { readClusterFacts } from './cluster-facts.ts';
import { readHpas } from './hpas.ts';
import { readAdapterMetrics, readFailedApis } from './metrics.ts';
import { readNeeds, readSurroundings } from './read-needs.ts';
import type { Reader } from './reader.ts';
import { readTargets } from './targets.ts';

/** Asks for what is sure to be needed while the HPAs are still on their way. */
function readAhead(reader: Reader, selection: Selection, analysis: Analysis): void {
  const query = { namespace: selection.namespace };
  const needs = [hpaEventsNeed(selection, [])];
  if (selectsAll(selection) && analysis !== 'description') {
    needs.push(
      listNeed('pods', query),
      { collection: 'workloads', resource: DEPLOYMENTS, query },
      listNeed('podMetrics', query),
    );
  }
  // Whoever needs one of these meets its failure again.
  for (const need of needs)
    reader.list(need.collection, need.resource, need.query).catch(() => undefined);
}

async function readDecisionInputs(reader: Reader, scope: Scope, all: Hpa[]): Promise<void> {
  const { store } = reader;
  const { hpas } = scope;
  await readTargets(reader, neighbourhoodOf(scope, all), new Set(hpas), scope.namespace);
  await Promise.all([
    readNeeds(reader, [...podNeeds(scope, store), ...podMetricsNeeds(scope, store)]),
    readAdapterMetrics(reader, hpas, store),
  ]);
  await readFailedApis(reader, hpas, store);
}

/** One look at the cluster. What does not depend on another answer starts together, to keep round trips few. */
export async function collect(
  reader: Reader,
  selection: Selection,
  analysis: Analysis,
): Promise<Snapshot> {
  const { store, client } = reader;
  const hpasRead = readHpas(reader, selection);
  const facts = readClusterFacts(reader);
  // If the HPAs cannot be read, that is the error to report.
  facts.catch(() => undefined);
  readAhead(reader, selection, analysis);
  await hpasRead;

  const selected = selectHpas(store.list('hpas'), selection);
  const keys = new Set(selected);
  const all = store.list('hpas').map(normalizeHpa);
  const scope = scopeOf(
    selection,
    all.filter((hpa) => keys.has(hpaKey(hpa))),
  );
  const events = hpaEventsNeed(selection, scope.hpas);
  if (analysis === 'description') await readNeeds(reader, [events]);
  else {
    await Promise.all([
      readNeeds(reader, [events, ...scalingEventsNeeds(scope, client.now())]),
      readDecisionInputs(reader, scope, all),
    ]);
    await readSurroundings(reader, reader.inventory.subjects(selected), selection, analysis);
  }
  return { cluster: await facts, capturedAt: client.now(), selected, ...store.toCollections() };
}
