// Reads which login plugins kubectl's preferences file allows. Nothing else in it applies to a plugin.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import { optional, optionalText } from '../../../kube/objects/fields.ts';
import { messageOf, UsageError, UserError } from '../../../util/errors.ts';
import { isRecord } from '../../../util/json.ts';
import { parseWith } from '../../../util/schema.ts';
import { decodeText, parseYaml } from '../../text.ts';
import { kubeDirectory } from './home.ts';
import type { Environment } from './kubeconfig-files.ts';

export interface Kuberc {
  file: string;
  /** Named by the user, so that it must be there. */
  explicit: boolean;
}

/** Only these commands may run; none under DenyAll. */
export interface PluginLimit {
  file: string;
  allowed: string[];
}

/** The first version with a policy. */
const API_VERSION = 'kubectl.config.k8s.io/v1beta1';
const OLDER_API_VERSION = 'kubectl.config.k8s.io/v1alpha1';

const entrySchema = v.object({ command: optionalText, name: optionalText });
const policySchema = v.object({
  credentialPluginPolicy: optionalText,
  credentialPluginAllowlist: optional(v.array(entrySchema)),
});

function unusable(file: string, problem: string): UserError {
  return new UserError(
    `cannot tell which login plugins ${file} allows: ${problem}`,
    'Correct that kuberc file, or name another with --kuberc or KUBERC.',
  );
}

export function locateKuberc(flag: string | undefined, env: Environment): Kuberc | undefined {
  if (env.KUBERC === 'off' || env.KUBECTL_KUBERC?.toLowerCase() === 'false') {
    if (!flag) return undefined;
    throw new UsageError(
      '--kuberc is given, but the environment turns kuberc off',
      'Drop the flag, or unset KUBERC=off and KUBECTL_KUBERC=false.',
    );
  }
  if (flag && !existsSync(flag)) throw unusable(flag, 'there is no such file');
  const usual = path.join(kubeDirectory(env), 'kuberc');
  // kubectl cannot tell a flag that names the usual file from no flag, so KUBERC then wins.
  const named = flag === usual ? env.KUBERC || flag : flag || env.KUBERC;
  return named ? { file: named, explicit: true } : { file: usual, explicit: false };
}

/** Kubernetes 1.35 calls the field `name`. */
function commandOf({ command, name }: v.InferOutput<typeof entrySchema>): string {
  const given = command || name;
  if (!given) throw new Error('an entry of credentialPluginAllowlist has no command');
  if (name && name !== given) throw new Error(`the entry for "${given}" has another name`);
  if (given !== path.normalize(given) || given.endsWith(path.sep))
    throw new Error(`"${given}" is not a normalized path`);
  return given;
}

function allowedBy(preference: unknown): string[] | undefined {
  const parsed = parseWith(policySchema, preference);
  const policy = parsed.credentialPluginPolicy || 'AllowAll';
  const list = parsed.credentialPluginAllowlist;
  if (policy === 'Allowlist') {
    if (!list?.length) throw new Error('credentialPluginAllowlist is missing or empty');
    return list.map(commandOf);
  }
  if (policy !== 'AllowAll' && policy !== 'DenyAll')
    throw new Error(`credentialPluginPolicy is "${policy}", not AllowAll, DenyAll or Allowlist`);
  if (list) throw new Error(`credentialPluginAllowlist is given, but the policy is ${policy}`);
  return policy === 'DenyAll' ? [] : undefined;
}

function allowedIn(text: string): string[] | undefined {
  const documents = parseYaml(text).filter((document) => document !== null);
  const preferences = documents.filter(isRecord).filter(({ kind }) => kind === 'Preference');
  const current = preferences.filter(({ apiVersion }) => apiVersion === API_VERSION);
  const older = preferences.some(({ apiVersion }) => apiVersion === OLDER_API_VERSION);
  if (documents.length > 0 && current.length === 0 && !older)
    throw new Error(`it holds no Preference of ${API_VERSION}`);
  // kubectl takes the first that it can decode in full. That is not checked here, so a later limit counts.
  return current.map(allowedBy).find((allowed) => allowed !== undefined);
}

/** Undefined when every plugin may run. */
export function readPluginLimit(kuberc: Kuberc | undefined): PluginLimit | undefined {
  if (!kuberc) return undefined;
  const { file, explicit } = kuberc;
  let text = '';
  try {
    text = decodeText(readFileSync(file));
    const allowed = allowedIn(text);
    return allowed && { file, allowed };
  } catch (error) {
    // kubectl goes on without a broken file that nobody named. One that speaks of a policy is not risked.
    if (!explicit && !text.includes('credentialPlugin')) return undefined;
    throw unusable(file, messageOf(error).split('\n')[0] ?? '');
  }
}
