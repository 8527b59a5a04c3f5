// Writes the JSON Schema from the output's types. With --print it goes to stdout, for the tests.
import { writeFileSync } from 'node:fs';
import { createGenerator } from 'ts-json-schema-generator';

const schema = createGenerator({
  path: 'src/lib/render/documents.ts',
  tsconfig: 'tsconfig.json',
  type: 'Output',
  skipTypeCheck: true,
  // Later releases add fields, and a program that validates must not break on them.
  additionalProperties: true,
}).createSchema('Output');

const json = `${JSON.stringify(schema, null, 2)}\n`;
if (process.argv.includes('--print')) process.stdout.write(json);
else writeFileSync('schema/output.schema.json', json);
