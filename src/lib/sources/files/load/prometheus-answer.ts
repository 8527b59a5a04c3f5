// What Prometheus answers to /api/v1/query_range, or promtool prints of that.
import * as v from 'valibot';
import { UserError } from '../../../util/errors.ts';
import { fieldsIn, parseJsonOrSkip, textIn } from '../../../util/json.ts';
import { SECOND } from '../../../util/time.ts';
import { shortened } from '../../text.ts';
import { checkJsonDepth } from '../limits.ts';
import type { Column, Table } from './table.ts';

const ASK_FOR_RANGE = 'Save the answer of /api/v1/query_range, or give a CSV.';

const Matrix = v.array(
  v.object({
    metric: v.optional(v.record(v.string(), v.string()), {}),
    values: v.array(v.tuple([v.pipe(v.number(), v.finite()), v.string()])),
  }),
);

export function opensLikeJson(text: string): boolean {
  return /^\s*(\{\s*"|\[\s*[{\]])/.test(text);
}

function matrixIn(text: string, file: string): v.InferOutput<typeof Matrix> {
  checkJsonDepth(file, text);
  const answer = parseJsonOrSkip(text);
  if (answer === undefined)
    throw new UserError(`${file} is not valid JSON`, 'Check that it is whole, and one answer.');
  const { status, error, data } = fieldsIn(answer);
  if (status === 'error') {
    throw new UserError(
      `${file} holds an error from Prometheus: ${shortened(textIn(error) ?? 'no message', 200)}`,
      'Correct the query, and save its answer again.',
    );
  }
  const { resultType, result = answer } = fieldsIn(data);
  if (resultType === 'vector' || resultType === 'scalar')
    throw new UserError(`${file} holds one moment, not a stretch of time`, ASK_FOR_RANGE);
  const matrix = v.safeParse(Matrix, result, { abortEarly: true });
  if (!matrix.success)
    throw new UserError(`${file} is JSON, but not a range of Prometheus series`, ASK_FOR_RANGE);
  return matrix.output;
}

export function tableFromPrometheus(text: string, file: string): Table {
  const times: number[] = [];
  const columns = matrixIn(text, file).map(({ metric, values }): Column => {
    const { __name__: name = '', ...labels } = metric;
    const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
    return {
      text: `${name}{${pairs.join(',')}}`,
      names: [name.toLowerCase()],
      unit: '',
      labels,
      rows: values.map(([seconds]) => times.push(Math.round(seconds * SECOND)) - 1),
      cells: values.map(([, value]) => value),
    };
  });
  if (times.length === 0)
    throw new UserError(`${file} holds no samples`, "Check the query's labels and its time range.");
  const describe = (row: number) => {
    const time = String((times[row] ?? 0) / SECOND);
    return { place: `${file}, at ${time}`, time };
  };
  return { times, columns, usualDecimalMark: '.', describe, notes: [] };
}
