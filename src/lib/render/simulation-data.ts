// A simulation as JSON or YAML. The steps of a long one are made as they are written, or they would fill the memory.
import { stepsOf } from '../simulation/simulation.ts';
import { renderData, toJson, toYaml } from './data.ts';
import type { SimulationList } from './documents.ts';
import type { Simulated } from './simulation.ts';

/** Up to this many, the document is made whole, and its JSON is indented. */
const MOST_STEPS_WHOLE = 10_000;
/** A piece this small is collected at once. Larger ones pile up until a full collection. */
const STEPS_AT_ONCE = 500;

function* stretchesOf({ variants, setup }: Simulated, index: number) {
  const run = variants[index]?.run;
  for (let from = 0; run && from < run.replicas.length; from += STEPS_AT_ONCE)
    yield stepsOf(run, setup.settings.syncPeriod, from, from + STEPS_AT_ONCE);
}

function* jsonPieces(simulated: Simulated): Generator<string> {
  const { apiVersion, kind, items, ...rest } = simulated.document;
  const fieldsOf = (object: object): string => toJson(object).slice(1, -1);
  yield `{${fieldsOf({ apiVersion, kind })},"items":[`;
  for (const [index, item] of items.entries()) {
    yield `${index > 0 ? ',' : ''}{${fieldsOf({ ...item, steps: undefined })},"steps":[`;
    let comma = '';
    for (const steps of stretchesOf(simulated, index)) {
      yield comma + fieldsOf(steps);
      comma = ',';
    }
    yield ']}';
  }
  yield `],${fieldsOf(rest)}}\n`;
}

function* yamlPieces(simulated: Simulated): Generator<string> {
  const { apiVersion, kind, items, ...rest } = simulated.document;
  const indented = (value: object, depth: number): string =>
    `${toYaml(value).replace(/^/gm, ' '.repeat(depth))}\n`;
  yield `${toYaml({ apiVersion, kind })}\nitems:\n`;
  for (const [index, item] of items.entries()) {
    yield `${indented([{ ...item, steps: undefined }], 2)}    steps:\n`;
    for (const steps of stretchesOf(simulated, index)) yield indented(steps, 6);
  }
  yield `${toYaml(rest)}\n`;
}

export function simulationData(simulated: Simulated, format: 'json' | 'yaml'): Iterable<string> {
  const { document, variants } = simulated;
  if (variants.some(({ run }) => run.replicas.length > MOST_STEPS_WHOLE))
    return format === 'json' ? jsonPieces(simulated) : yamlPieces(simulated);
  const whole: SimulationList = {
    ...document,
    items: document.items.map((item, index) => ({
      ...item,
      steps: [...stretchesOf(simulated, index)].flat(),
    })),
  };
  return [`${renderData(whole, format)}\n`];
}
