import { Command, Parser, type Interfaces } from '@oclif/core';
import { normalizeArgv, type FlagTable } from './argv.ts';

/** Names are not declared to oclif's parser, which would read a missing one from standard input. */
export async function parseCommandLine<Table extends FlagTable>(argv: string[], table: Table) {
  const parsed = await Parser.parse(normalizeArgv(argv, table), { flags: table, strict: false });
  return {
    names: parsed.argv.map(String),
    flags: parsed.flags as Partial<Interfaces.InferredFlags<Table>>,
  };
}

export abstract class HpaCommand extends Command {
  static override strict = false;

  protected read<Table extends FlagTable>(table: Table) {
    return parseCommandLine(this.argv, table);
  }
}
