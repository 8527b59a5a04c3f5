import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

let validate;

/** Returns a JSON document after checking it against the schema that the package ships. */
export function validated(document) {
  validate ??= addFormats(new Ajv({ allowUnionTypes: true })).compile(
    JSON.parse(readFileSync(new URL('../../schema/output.schema.json', import.meta.url), 'utf8')),
  );
  if (!validate(document))
    throw new Error(`not valid by the schema: ${JSON.stringify(validate.errors.slice(0, 8))}`);
  return document;
}
