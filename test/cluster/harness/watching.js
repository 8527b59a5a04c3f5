import { until } from '../../support/run.js';
import { validated } from '../../support/schema.js';
import { asFlags } from './control-plane.js';

export const eventsIn = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** A running `watch -o json`, once it has made its first decision. */
export async function watching(plane, args, settings, options) {
  const { child, output, done } = plane.startPlugin(
    ['watch', ...args, '-o', 'json', ...asFlags(settings)],
    options,
  );
  const events = (type) => eventsIn(output.stdout).filter((event) => !type || event.type === type);
  const seen = (type, count = 1, test = () => true) =>
    until(
      `${count} of ${type} in:\n`,
      () => events(type).filter(test).length >= count && events(type).filter(test),
    ).catch((error) => {
      throw new Error(
        `${error.message}${events()
          .map(({ time, type, message }) => `${time} ${type} ${message}`)
          .join('\n')}\n${output.stderr}`,
      );
    });
  /** Ends it, and leaves the slow work of checking its output until that is asked for. */
  const end = async () => {
    child.kill('SIGINT');
    const { code, stderr } = await done;
    if (code !== 0 || stderr) throw new Error(`watch ended with ${code}: ${stderr}`);
    return { events: () => events().map(validated) };
  };
  const stop = async () => (await end()).events();
  await seen('Decision');
  return { child, output, events, seen, end, stop };
}
