// History against the real controller, which runs in a closed loop while real Prometheus servers
// scrape it at half its sync rate. Its own statuses are the truth.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ControlPlane } from './harness/control-plane.js';
import { judge } from './harness/history-judge.js';
import { iso } from './harness/past-service.js';
import { scenariosFor, scrapedRun, SETTINGS } from './harness/scraped-run.js';

const SEED = Number(process.env.KUBECTL_HPA_TEST_SEED ?? 1);
const SECONDS = 100;
let plane, run;

beforeAll(async () => {
  plane = await ControlPlane.start();
  const scenarios = scenariosFor(SEED, { steps: 50, ramps: 10, custom: 10 }, SECONDS);
  run = await scrapedRun(plane, scenarios, SECONDS);
});
afterAll(() => Promise.all([plane, ...Object.values(run.stores)].map((each) => each.stop())));

const isFirstOfItsScrape = ({ rescale }, index, all) =>
  all[index - 1]?.rescale.time !== rescale.time;

function sharesOf(verdicts) {
  const shareOf = (kind) =>
    verdicts.filter(({ verdict }) => verdict === kind).length / verdicts.length;
  return { changes: verdicts.length, right: shareOf('right'), wrong: shareOf('wrong') };
}

// The least share with the controller's reason, and the most with another. A count that lands on
// a limit by chance cannot be told from one that the limit cut short: see docs/accuracy.md.
const BOUNDS = {
  full: { steps: [0.95, 0.02], ramps: [0.85, 0.05], custom: [0.85, 0.05] },
  // It keeps no value of a custom metric.
  minimal: { steps: [0.85, 0.03], ramps: [0.6, 0.2], custom: [0, 0] },
};

describe.each(['full', 'minimal'])('with the %s profile', (profile) => {
  let histories, judged;
  const ask = (...args) =>
    plane.items([...args, '--prometheus', run.stores[profile].url], SETTINGS);

  beforeAll(async () => {
    histories = await ask('history', '-A', '--since', iso(run.start), '--until', iso(run.end));
    judged = histories.map((history) => {
      const truth = run.truth[history.namespace];
      return { ...judge(history, truth, profile), group: truth.scenario.group };
    });
  });

  test('every change that the scrapes show is listed once, and no other', () => {
    expect(judged).toHaveLength(70);
    expect(judged.flatMap(({ faults }) => faults)).toEqual([]);
    const verdicts = judged.flatMap((each) => each.verdicts);
    expect(verdicts.filter(({ verdict }) => verdict === 'invented')).toEqual([]);
    expect(verdicts.filter(({ rescale }) => rescale.certainty !== 'Inferred')).toEqual([]);
  });

  test('no wait of a working controller is called unexplained', () => {
    const waits = histories.flatMap(({ episodes }) =>
      episodes.filter(({ kind }) => /^Stayed/.test(kind)),
    );
    expect(waits).toEqual([]);
  });

  test.each(['steps', 'ramps', 'custom'])("%s get the controller's reason", (group) => {
    const verdicts = judged.flatMap((each) => (each.group === group ? each.verdicts : []));
    const { changes, right, wrong } = sharesOf(verdicts);
    console.log(
      `${profile}, ${group}: of ${changes} changes, ${Math.round(right * changes)} right and ${Math.round(wrong * changes)} wrong`,
    );
    const [leastRight, mostWrong] = BOUNDS[profile][group];
    const misses = JSON.stringify(verdicts.filter(({ verdict }) => verdict === 'wrong'));
    expect(changes).toBeGreaterThan(group === 'steps' ? 200 : 30);
    expect(right).toBeGreaterThanOrEqual(leastRight);
    expect(wrong, misses).toBeLessThanOrEqual(mostWrong);
  });

  test("explain --at a rescale gives the controller's count", async () => {
    const rescales = judged
      .filter(({ group }) => group === 'steps')
      .flatMap(({ verdicts }) => verdicts.filter(isFirstOfItsScrape).slice(2, 3))
      .slice(0, 20);
    const outcomes = [];
    for (const { namespace, rescale } of rescales) {
      const [explained] = await ask('explain', 'web', '-n', namespace, '--at', rescale.time);
      expect(explained.certainty).toBe('Inferred');
      outcomes.push(explained.desiredReplicas === rescale.to);
    }
    console.log(`${profile}: explain --at redid ${outcomes.filter(Boolean).length} of 20 rescales`);
    expect(outcomes.filter(Boolean).length).toBeGreaterThanOrEqual(15);
  });
});
