import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import path from 'node:path';
import Pbf from 'pbf';
import snappy from 'snappyjs';
import { tempDirectory, tempFile, until } from '../../support/run.js';
import { prometheusProgram, systemProgram } from './binaries.js';
import { asFlags, freePorts } from './control-plane.js';

/** As a sample's value: the marker that a scrape leaves when a series has ended. */
export const STALE = -Infinity;
const SAMPLES_IN_A_WRITE = 300_000;

function writeSample([time, value], pbf) {
  if (value === STALE) {
    // A NaN with these exact bits, which a JavaScript number would not keep.
    pbf.writeTag(1, 1);
    pbf.writeFixed32(2);
    pbf.writeFixed32(0x7ff00000);
  } else pbf.writeDoubleField(1, value);
  pbf.writeVarintField(2, time);
}

function writeSeries({ labels, times, values }, pbf) {
  for (const pair of Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1)))
    if (pair[1] !== '')
      pbf.writeMessage(1, () =>
        pair.forEach((text, index) => pbf.writeStringField(index + 1, text)),
      );
  times.forEach((time, index) => pbf.writeMessage(2, writeSample, [time, values[index]]));
}

/** A real Prometheus or VictoriaMetrics on loopback. */
export class MetricStore {
  static async launch(program, argumentsFor, prefix = '') {
    const [port] = await freePorts(1);
    const directory = tempDirectory();
    const log = path.join(directory, 'log');
    const output = openSync(log, 'w');
    const child = spawn(program, argumentsFor(`127.0.0.1:${port}`, path.join(directory, 'data')), {
      stdio: ['ignore', output, output],
      env: {},
    });
    process.on('exit', () => child.kill('SIGKILL'));
    const store = Object.assign(new MetricStore(), {
      child,
      port,
      url: `http://127.0.0.1:${port}${prefix}`,
    });
    await until(program, async () => {
      if (child.exitCode !== null) throw new Error(readFileSync(log, 'utf8').slice(-2000));
      return (await fetch(`${store.url}/api/v1/query?query=1`).catch(() => undefined))?.ok;
    });
    return store;
  }

  /** `jobs` are scrape configs. */
  static prometheus({ jobs = [], prefix = '', flags = {} } = {}) {
    const argumentsFor = (address, data) => [
      '--web.enable-remote-write-receiver',
      ...asFlags({
        'config.file': tempFile('prometheus.yml', { scrape_configs: jobs }),
        'web.listen-address': address,
        'web.route-prefix': prefix || '/',
        'storage.tsdb.path': data,
        'storage.tsdb.retention.time': '400d',
        // One block in memory, which takes a month of past samples in any order of series.
        'storage.tsdb.min-block-duration': '60d',
        'storage.tsdb.max-block-duration': '60d',
        ...flags,
      }),
    ];
    return MetricStore.launch(prometheusProgram(), argumentsFor, prefix);
  }

  static async victoriaMetrics() {
    const store = await MetricStore.launch(systemProgram('victoria-metrics'), (address, data) =>
      asFlags({ httpListenAddr: address, storageDataPath: data, retentionPeriod: '1y' }),
    );
    return Object.assign(store, { buffersWrites: true });
  }

  /** `series` are `{ labels, times, values }`, with the family's name in `labels.__name__`. */
  async write(series) {
    let [pbf, samples] = [new Pbf(), 0];
    for (const [index, each] of series.entries()) {
      pbf.writeMessage(1, writeSeries, each);
      samples += each.times.length;
      if (samples < SAMPLES_IN_A_WRITE && index < series.length - 1) continue;
      const body = snappy.compress(pbf.finish());
      const response = await fetch(`${this.url}/api/v1/write`, { method: 'POST', body });
      if (!response.ok) throw new Error(await response.text());
      [pbf, samples] = [new Pbf(), 0];
    }
    if (this.buffersWrites) await this.flushed(series.at(-1));
  }

  flushed({ labels, times }) {
    const matchers = Object.entries(labels).map(([name, value]) => `${name}="${value}"`);
    const query = new URLSearchParams({
      query: `{${matchers}}[1h]`,
      time: times[0] / 1000 + 1,
      nocache: 1,
    });
    return until('the samples to be readable', async () => {
      await fetch(`${this.url}/internal/force_flush`);
      return (
        (await (await fetch(`${this.url}/api/v1/query?${query}`)).json()).data.result.length > 0
      );
    });
  }

  async stop() {
    if (this.child.kill('SIGKILL')) await once(this.child, 'exit');
  }
}
