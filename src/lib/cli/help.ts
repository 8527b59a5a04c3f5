import { Help, type Command, type Config } from '@oclif/core';
import { columns, indent, paragraphs, wrap } from '../render/layout.ts';
import { writeOutput } from './output.ts';
import { print } from './terminal.ts';

const OVERVIEW =
  "Says why a HorizontalPodAutoscaler scaled, or did not, by redoing the controller's own decision. It only reads, and never reads Secrets.";

const EXAMPLES = [
  ['kubectl hpa explain web', '# why does web have this many replicas?'],
  ['kubectl hpa explain -A', '# every HPA, trouble first'],
  ['kubectl hpa history web --since 12h', '# what did it do last night?'],
  ['kubectl hpa snapshot web > web.json', '# keep the evidence for a ticket'],
];

export function showOverview(commands: Record<string, typeof Command>): void {
  const list = Object.entries(commands).map(([name, { summary = '' }]) => [name, summary]);
  print(
    paragraphs(
      wrap(OVERVIEW, 80),
      ['USAGE', '  kubectl hpa COMMAND [NAME...] [FLAGS]'],
      ['COMMANDS', ...indent(columns(list), 2)],
      ['EXAMPLES', ...indent(columns(EXAMPLES), 2)],
      ['More on one command: kubectl hpa COMMAND --help'],
    ),
  );
}

/** oclif would print it itself, and not notice a failed write. */
class CheckedHelp extends Help {
  protected override log(...lines: string[]): void {
    writeOutput(`${lines.join(' ')}\n`);
  }
}

export async function showCommandHelp(
  name: string,
  command: Command.Class,
  config: Config,
): Promise<void> {
  const { summary, description, usage, examples, args, flags } = command;
  const named = (table: object) =>
    Object.fromEntries(
      Object.entries(table).map(([key, entry]) => [key, { ...(entry as object), name: key }]),
    );
  const help = new CheckedHelp(config, {
    maxWidth: Math.min(process.stdout.columns || 80, 100),
    stripAnsi: !process.stdout.isTTY,
  });
  await help.showCommandHelp({
    id: name,
    summary,
    description,
    usage,
    examples,
    args: named(args),
    flags: named(flags),
    aliases: [],
  } as unknown as Command.Loadable);
}
