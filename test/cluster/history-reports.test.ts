// The page in headless Chromium, and cluster text in every form of a history.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { plugin, succeed, tempFile } from '../support/run.js';
import { openPage } from './harness/browser.js';

const SPIKE = 'examples/spike.jsonl';
const HOSTILE = '</script><img src=x onerror=alert(1)>|[a](//b)`*c*\u001b[2J';
const report = (file, format) =>
  succeed(plugin(['history', '-f', file, '-o', format], { env: { TZ: 'UTC' } }));

/** A resource can have any name. */
function hostileRecording() {
  const text = readFileSync(SPIKE, 'utf8').replaceAll('"cpu"', JSON.stringify(HOSTILE));
  return tempFile('<b>night.jsonl', text);
}

async function chartIn(html, options) {
  const { page, faults } = await openPage(html, options);
  const box = await page.locator('.u-over').last().boundingBox();
  const range = async () =>
    (await page.locator('.chart').getAttribute('data-range')).split(' ').map(Number);
  const pointAt = async (time) => {
    const [min, max] = await range();
    const x = box.x + (box.width * (Date.parse(time) / 1000 - min)) / (max - min);
    await page.mouse.move(x, box.y + box.height / 2);
  };
  return { page, faults, range, pointAt, tip: () => page.locator('.tip:visible').textContent() };
}

test('the chart shows each decision under the pointer, and zooms, with no network', async () => {
  const [{ rescales, episodes }] = JSON.parse(await report(SPIKE, 'json')).items;
  const { page, faults, range, pointAt, tip } = await chartIn(await report(SPIKE, 'html'));
  for (const { time, from, to, summary } of rescales) {
    await pointAt(time);
    expect(await tip()).toContain(`${from} to ${to}: ${summary}`);
  }
  await pointAt(new Date(Date.parse(episodes[1].start) + 120_000).toISOString());
  expect(await tip()).toMatch(/ScaleDownStabilized[^]*HeldByWindow/);

  const whole = await range();
  await pointAt(rescales[3].time);
  await page.mouse.down();
  await pointAt(rescales[8].time);
  await page.mouse.up();
  // Those two steps are five minutes apart.
  await expect.poll(async () => Math.round(((await range())[1] - (await range())[0]) / 60)).toBe(5);
  await page.locator('.u-over').first().dblclick();
  await expect.poll(range).toEqual(whole);
  expect(faults).toEqual([]);
});

test('the chart keeps the zone of the text, wherever it is read', async () => {
  const [{ rescales }] = JSON.parse(await report(SPIKE, 'json')).items;
  const html = await succeed(
    plugin(['history', '-f', SPIKE, '-o', 'html'], { env: { TZ: 'Asia/Kathmandu' } }),
  );
  const clock = new Date(Date.parse(rescales[0].time) + 345 * 60_000).toISOString().slice(11, 19);
  const pictures = [];
  for (const timezoneId of ['America/New_York', 'Asia/Kathmandu']) {
    const { page, pointAt, tip } = await chartIn(html, { timezoneId });
    pictures.push(await page.evaluate('document.querySelector("canvas").toDataURL()'));
    await pointAt(rescales[0].time);
    expect(await tip()).toContain(`${clock} UTC+05:45`);
    expect(await page.locator('table').last().textContent()).toContain(clock);
  }
  expect(pictures[0] === pictures[1], 'the axes are the same').toBe(true);
});

test('the page follows light and dark', async () => {
  const html = await report(SPIKE, 'html');
  const brightnessIn = async (colorScheme) => {
    const { page } = await openPage(html, { colorScheme });
    const color = await page.evaluate('getComputedStyle(document.body).color');
    return Math.max(...color.match(/\d+/g).map(Number));
  };
  expect(await brightnessIn('light')).toBeLessThan(80);
  expect(await brightnessIn('dark')).toBeGreaterThan(180);
});

test('cluster text stays text in the page', async () => {
  const { page, faults, pointAt, tip } = await chartIn(await report(hostileRecording(), 'html'));
  const shown = '</script><img src=x onerror=alert(1)>';
  expect(await page.locator('.lead').textContent()).toContain(shown);
  expect(await page.locator('.u-title').first().textContent()).toContain(shown);
  await pointAt(JSON.parse(await report(SPIKE, 'json')).items[0].rescales[0].time);
  expect(await tip()).toContain(shown);
  expect(await page.locator('img, b').count()).toBe(0);
  expect(faults).toEqual([]);
});

test('cluster text stays text in Markdown and in a terminal', async () => {
  const markdown = await report(hostileRecording(), 'markdown');
  const prose = markdown.replace(/^(`{3,})text\n[^]*?^\1$/m, '');
  expect(prose).toContain('onerror');
  expect(prose.match(/(?<!\\)[<[`*]/g)).toBeNull();
  const rows = prose.split('\n').filter((line) => / to \d+ \|/.test(line));
  expect(rows.map((row) => row.split(/(?<!\\)\|/).length)).toEqual(Array(9).fill(5));
  expect(markdown + (await report(hostileRecording(), 'wide'))).not.toContain('\u001b');
});
