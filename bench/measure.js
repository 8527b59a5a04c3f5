import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A running process's peak memory in MB and processor time in seconds (Linux). */
export function usageOf(pid) {
  const peak = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .split(') ')[1]
    .split(' ')
    .slice(11, 13);
  return { megabytes: (peak * 1024) / 1e6, cpuSeconds: (Number(user) + Number(system)) / 100 };
}

async function runOnce([command, ...args], env, watchMemory) {
  const started = performance.now();
  const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  let bytes = 0;
  child.stdout.on('data', (chunk) => (bytes += chunk.length));
  let megabytes = 0;
  const poll =
    watchMemory &&
    setInterval(
      () =>
        child.exitCode === null && (megabytes = Math.max(megabytes, usageOf(child.pid).megabytes)),
      2,
    );
  child.on('exit', () => clearInterval(poll));
  const [code] = await once(child, 'close');
  if (code !== 0 && code !== 3) throw new Error(`${args.join(' ')} exited with ${code}`);
  return { milliseconds: performance.now() - started, megabytes, bytes };
}

/** Runs the commands in turn. The first round warms caches and takes peak memory; the rest are timed. */
export async function compare(commands, env, rounds) {
  const results = {};
  for (const [name, command] of Object.entries(commands)) {
    results[name] = { megabytes: (await runOnce(command, env, true)).megabytes, times: [] };
  }
  for (let round = 0; round < rounds; round++) {
    for (const [name, command] of Object.entries(commands))
      results[name].times.push((await runOnce(command, env)).milliseconds);
  }
  for (const [name, result] of Object.entries(results)) {
    result.milliseconds = median(result.times);
    console.log(
      `  ${name.padEnd(44)} ${result.milliseconds.toFixed(0).padStart(6)} ms ${result.megabytes.toFixed(0).padStart(5)} MB`,
    );
  }
  return Object.values(results);
}

/** The processor time of this process's children that have ended, in seconds (Linux). */
function childSeconds() {
  const [user, system] = readFileSync('/proc/self/stat', 'utf8')
    .split(') ')[1]
    .split(' ')
    .slice(13, 15);
  return (Number(user) + Number(system)) / 100;
}

/**
 * A command's processor time, beside what `runOnce` gives. A short run is the least of three, since a busy
 * machine only adds to it.
 */
export async function cpuOf(command, env, watchMemory) {
  const runs = [];
  do {
    const before = childSeconds();
    const run = await runOnce(command, env, watchMemory);
    runs.push({ ...run, seconds: childSeconds() - before });
  } while (runs.length < 3 && runs[0].seconds < 0.5);
  return runs.sort((a, b) => a.seconds - b.seconds)[0];
}

/** Prints a figure beside its limit. A miss fails the run. */
export function check(what, value, limit) {
  if (!(value <= limit)) process.exitCode = 1;
  console.log(
    `${value <= limit ? 'ok  ' : 'MISS'} ${what}: ${Number(value.toPrecision(3))} (limit ${limit})`,
  );
}
