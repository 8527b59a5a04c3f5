import { Config } from '@oclif/core';
import manifest from '../package.json' with { type: 'json' };
import { COMMANDS } from './commands/index.ts';
import { EXIT } from './lib/cli/exit-codes.ts';
import { reportFailure } from './lib/cli/failure.ts';
import { print } from './lib/cli/terminal.ts';
import { UsageError } from './lib/util/errors.ts';
import { nearNames } from './lib/util/words.ts';

const HELP_FLAGS = ['-h', '--help'];

/** The commands are bundled, so oclif's search of the disk for commands and plugins is skipped. */
function oclifConfig(root: string): Config {
  const pjson = { name: manifest.name, version: manifest.version, oclif: {} };
  return Object.assign(new Config({ root }), { pjson, bin: 'kubectl hpa', topicSeparator: ' ' });
}

function findCommand(word: string) {
  const found = Object.entries(COMMANDS).find(([name, { id }]) => word === name || word === id);
  if (found) return found;
  if (word.startsWith('-')) {
    throw new UsageError(
      'the command comes before the flags',
      'For example: kubectl hpa explain web -n shop',
    );
  }
  const [near] = nearNames(word, Object.keys(COMMANDS));
  const nextStep = near
    ? `Did you mean: kubectl hpa ${near}`
    : 'To explain an HPA: kubectl hpa explain NAME. For all commands: kubectl hpa --help';
  throw new UsageError(`unknown command "${word}"`, nextStep);
}

async function dispatch(argv: string[], root: string): Promise<void> {
  const asksForHelp =
    argv[0] === 'help' ||
    argv.some((word, index) => HELP_FLAGS.includes(word) && !argv.slice(0, index).includes('--'));
  const [word, ...rest] =
    argv[0] === 'help' || HELP_FLAGS.includes(argv[0] ?? '') ? argv.slice(1) : argv;
  if (word === '--version' || word === 'version') {
    print([`kubectl-hpa ${manifest.version}`]);
    return;
  }
  if (word === undefined) {
    (await import('./lib/cli/help.ts')).showOverview(COMMANDS);
    return;
  }
  const [name, Command] = findCommand(word);
  const config = oclifConfig(root);
  if (asksForHelp)
    return (await import('./lib/cli/help.ts')).showCommandHelp(name, Command, config);
  await new Command(rest, config).run();
}

/** Ends once the output is out, without waiting for requests whose answers are no longer needed. */
function exitWhenFlushed(): void {
  process.stdout.write('', () => process.exit());
}

export async function main(argv: string[], root: string): Promise<void> {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // `| head` closes the pipe when it has enough.
    if (error.code === 'EPIPE') process.exit();
    process.stderr.write(`error: cannot write the output: ${error.message}\n`);
    process.exit(EXIT.couldNotAnswer);
  });
  try {
    await dispatch(argv, root);
  } catch (error) {
    process.exitCode = reportFailure(
      error,
      Object.hasOwn(COMMANDS, argv[0] ?? '') ? (argv[0] ?? '') : '',
    );
  }
  exitWhenFlushed();
}

export async function completeWords(words: string[]): Promise<void> {
  await (await import('./lib/cli/complete.ts')).complete(words, COMMANDS);
  exitWhenFlushed();
}
