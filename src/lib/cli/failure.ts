import { Errors } from '@oclif/core';
import { UsageError, UserError } from '../util/errors.ts';
import { EXIT } from './exit-codes.ts';
import { tell } from './terminal.ts';

/** Prints an expected failure with its next step, or a bug with its stack. Returns the exit code. */
export function reportFailure(error: unknown, command?: string): number {
  const help = command ? `See: kubectl hpa ${command} --help` : 'See: kubectl hpa --help';
  if (error instanceof UserError) {
    tell(
      `error: ${error.message.replace(/^Parsing --\S+ \n\t|\nSee more help with --help$/g, '')}`,
    );
    const isUsage = error instanceof UsageError;
    const nextStep = error.nextStep ?? (isUsage ? help : undefined);
    if (nextStep) tell(nextStep);
    return isUsage ? EXIT.wrongUsage : EXIT.couldNotAnswer;
  }
  if (error instanceof Errors.CLIError) {
    tell(`error: ${error.message.replace(/\nSee more help with --help$/, '')}`);
    tell(help);
    return EXIT.wrongUsage;
  }
  tell('error: this is a bug in kubectl-hpa. Please report it with these lines:');
  for (const line of String(error instanceof Error ? error.stack : error).split('\n')) tell(line);
  return EXIT.couldNotAnswer;
}
