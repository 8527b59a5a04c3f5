import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { inquiryOf } from '../../src/lib/cli/options.ts';
import { tuneHpas } from '../../src/lib/services/tune.ts';
import { tune } from '../../src/lib/simulation/tuning/tune.ts';
import { times } from '../support/random.js';
import { listFile } from '../support/run.js';
import { loadFile, service, tuneAll, wave } from '../support/tuning.js';

/** A review of 40 HPAs, in which `before` runs ahead of each search. */
async function review(threads, before = () => {}) {
  const seen = { faults: [], statuses: [], mostAtOnce: 0 };
  let [status, running] = [() => false, 0];
  const reporter = {
    note: () => {},
    fault: (message) => seen.faults.push(message),
    during: (text, work) => ((status = text), work),
  };
  const search = async (job) => {
    seen.mostAtOnce = Math.max(seen.mostAtOnce, ++running);
    await nextTurn();
    running--;
    seen.statuses.push(status());
    before(job);
    return tune(job);
  };
  const filename = [listFile(...times(40, (index) => service({ name: `app-${index}` })))];
  const options = { loadFile: loadFile({ cpu: () => 17 }, { days: 3, step: 3600 }), wishes: {} };
  const tuned = await tuneHpas(
    inquiryOf([], { filename }),
    { ...options, search, threads },
    reporter,
  );
  return { ...seen, items: tuned.document.items };
}

test('a fleet has work for every thread, holds only some of its loads, and counts what is done', async () => {
  const few = await review(2);
  expect(few.mostAtOnce).toBeLessThanOrEqual(16);
  expect(few.statuses.at(-1)).toBe('Searching: 39 of 40 HPAs done');
  expect((await review(24)).mostAtOnce).toBeGreaterThanOrEqual(24);
});

test('a search that crashes is reported, and stops no other', async () => {
  const { faults, items } = await review(2, ({ hpa }) => {
    if (hpa.name === 'app-7') throw new Error('out of memory');
  });
  expect(faults).toEqual(['shop/app-7: out of memory']);
  expect(items.filter(({ verdict }) => verdict === 'Change')).toHaveLength(39);
  expect(items.at(-1)).toMatchObject({ name: 'app-7', summary: 'No advice: out of memory.' });
});

test("in a review, one workload's pods are no load for another", async () => {
  const fleet = listFile(service({ name: 'web' }), service({ name: 'billing' }));
  const load = loadFile({ 'web-7d9f8b6c5-x2k4p': wave(), 'web-7d9f8b6c5-q9z7m': wave() });
  const { items } = await tuneAll(fleet, load);
  expect(items).toMatchObject([
    { name: 'web', verdict: 'Change' },
    { name: 'billing', reason: 'NoLoad', summary: expect.stringContaining('is of web') },
  ]);
});
