import { UserError } from '../../../util/errors.ts';
import { SECOND } from '../../../util/time.ts';
import { expiredOidcToken } from './auth-provider.ts';
import { loadCredentials, type Credentials } from './credentials.ts';
import { canRenew } from './identity.ts';
import type { UserEntry } from './kubeconfig-files.ts';
import type { Connection } from './kubeconfig.ts';

const RETRY_LOGIN_AFTER = 5 * SECOND;

/** The credentials that all requests share, so that a login plugin runs once for all of them. */
export class Login {
  private loading?: Promise<Credentials>;
  private latest?: Credentials;
  /** False while a login plugin may be prompting. */
  settled = false;

  constructor(
    private readonly connection: Connection,
    private readonly userNow: () => UserEntry,
  ) {}

  async credentials(): Promise<Credentials> {
    const current = await (this.loading ??= this.load());
    const expired = current.expires !== undefined && current.expires <= Date.now();
    return expired ? this.replace(current) : current;
  }

  /** After a 401: whether there are other credentials to try. */
  async renew(refused: Credentials): Promise<boolean> {
    const changed = this.adoptNewLogin();
    if (!changed && refused === this.latest && !canRenew(this.connection)) {
      const expired = expiredOidcToken(this.connection.user);
      if (expired) throw expired;
      return false;
    }
    await this.replace(refused);
    return true;
  }

  private adoptNewLogin(): boolean {
    let user: UserEntry;
    try {
      user = this.userNow();
    } catch (error) {
      // kubectl saves a login by emptying the file and writing it again, and this may be that moment.
      if (error instanceof UserError) return false;
      throw error;
    }
    // The same, where the user is in a file of its own.
    if (Object.keys(user).length === 0) return false;
    const changed = JSON.stringify(user) !== JSON.stringify(this.connection.user);
    this.connection.user = user;
    return changed;
  }

  /** Loads at most once for all the requests that found the same credentials stale. */
  private replace(stale: Credentials): Promise<Credentials> {
    if (stale === this.latest) this.loading = this.latest = undefined;
    return (this.loading ??= this.load());
  }

  private async load(): Promise<Credentials> {
    this.settled = false;
    try {
      return (this.latest = await loadCredentials(this.connection));
    } catch (error) {
      // A failed login is shared by the requests of that moment, and tried afresh by later ones.
      setTimeout(() => (this.loading = undefined), RETRY_LOGIN_AFTER).unref();
      throw error;
    } finally {
      this.settled = true;
    }
  }
}
