import { describe, expect, test } from 'vitest';
import { certificate } from '../../../support/certificates.js';
import {
  execUser,
  expectRefusal,
  expectSuccess,
  loginPlugin,
  reachable,
} from '../../../support/connecting.js';
import { tempDirectory, tempFile } from '../../../support/run.js';

describe('a tokenFile', () => {
  test.each([
    ['is missing', '/nonexistent/token', 'Bearer inline'],
    ['is empty', tempFile('token', '\n'), 'Bearer inline'],
    ['can be read', tempFile('token', 'filed\n'), 'Bearer filed'],
  ])('that %s, beside a token', async (_, tokenFile, sent) => {
    const server = await reachable();
    expectSuccess(await server.explain({ user: { token: 'inline', tokenFile } }));
    expect(server.authorizations()).toEqual([sent]);
  });

  test.each([
    ['is missing', '/nonexistent/token', /ENOENT.*nonexistent/],
    ['is empty', tempFile('token', ''), /token is empty/],
  ])('that %s, alone, is an error and not an anonymous request', async (_, tokenFile, message) => {
    const server = await reachable();
    expectRefusal(await server.explain({ user: { tokenFile } }), message, /kubeconfig/);
    expect(server.requests).toEqual([]);
  });
});

describe("a login plugin's output", () => {
  const client = certificate('erin');

  test('may hold a certificate and an empty token', async () => {
    const server = await reachable({
      ...certificate('server'),
      requestCert: true,
      ca: client.cert,
    });
    const status = { token: '', clientCertificateData: client.cert, clientKeyData: client.key };
    expectSuccess(await server.explain({ user: execUser(loginPlugin(status)) }));
    expect(server.authorizations()).toEqual([undefined]);
  });

  test.each([
    [{ token: '', clientCertificateData: '', clientKeyData: '' }, 'printed no credential'],
    [{ clientKeyData: client.key }, 'printed only one of a certificate and its key'],
    [{ token: 'a', clientCertificateData: client.cert }, 'only one of a certificate and its key'],
  ])('is refused when incomplete: %#', async (status, message) => {
    const server = await reachable();
    expect(await server.explain({ user: execUser(loginPlugin(status)) })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  });
});

describe('an auth-provider', () => {
  const idToken = (exp) =>
    ['{}', JSON.stringify({ exp }), 'signature']
      .map((part) => Buffer.from(part).toString('base64url'))
      .join('.');
  const [expired, valid] = [idToken(1e9), idToken(4e9)];
  const oidc = (token, issuer) => ({
    'auth-provider': {
      name: 'oidc',
      config: {
        'id-token': token,
        'refresh-token': 'once',
        'client-id': 'k',
        'idp-issuer-url': issuer,
      },
    },
  });
  const accepting = (token, onRefusal) => (_, response, request) => {
    if (request.headers.authorization === `Bearer ${token}`) return false;
    onRefusal?.();
    return response.json({}, 401);
  };

  test.each([
    ['is valid', valid],
    ["has expired only by this machine's clock", expired],
  ])('oidc: a token that %s works', async (_, token) => {
    const server = await reachable(undefined, accepting(token));
    expectSuccess(await server.explain({ user: oidc(token) }));
  });

  test.each([
    ['has expired', expired],
    ['is missing', undefined],
  ])('oidc: a token that %s is left to kubectl, with its refresh token', async (problem, token) => {
    const [server, issuer] = [await reachable(undefined, accepting(valid)), await reachable(null)];
    expectRefusal(
      await server.explain({ user: oidc(token, `http://127.0.0.1:${issuer.port}`) }),
      `id-token ${problem}`,
      /any kubectl command/,
    );
    expect(issuer.requests).toEqual([]);
  });

  test('oidc: a token that kubectl has renewed meanwhile is picked up', async () => {
    const directory = tempDirectory();
    let renewed;
    const renew = () => (renewed ??= server.kubeconfig({ user: oidc(valid), directory }));
    const server = await reachable(undefined, accepting(valid, renew));
    expectSuccess(await server.explain({ user: oidc(expired), directory }));
    expect(server.authorizations()).toEqual([`Bearer ${expired}`, `Bearer ${valid}`]);
  });

  test('oidc: a kubeconfig that is being saved just then is not blamed for the refusal', async () => {
    const directory = tempDirectory();
    const empty = () => tempFile('config', '', directory);
    const server = await reachable(undefined, accepting(valid, empty));
    expectRefusal(await server.explain({ user: oidc(expired), directory }), 'id-token has expired');
  });

  test('gcp: the saved access token is sent', async () => {
    const server = await reachable();
    const user = { 'auth-provider': { name: 'gcp', config: { 'access-token': 'saved' } } };
    expectSuccess(await server.explain({ user }));
    expect(server.authorizations()).toEqual(['Bearer saved']);
  });

  const { exec } = execUser(loginPlugin({ token: 'a' }));
  test.each([
    [{ 'auth-provider': { name: 'exec' } }, /auth-provider "exec" is unknown/],
    [{ 'auth-provider': { name: 'other', config: { exec } } }, /config must map names to text/],
    [{ ...oidc(valid), exec }, /both exec and auth-provider/],
  ])('that kubectl refuses runs nothing: %#', async (user, message) =>
    expectRefusal(await (await reachable()).explain({ user }), message),
  );
});

test('a login plugin may print its credential as YAML', async () => {
  const server = await reachable();
  const args = ['-e', 'console.log("kind: ExecCredential\\nstatus:\\n  token: in-yaml")'];
  expectSuccess(await server.explain({ user: execUser(process.execPath, { args }) }));
  expect(server.authorizations()).toEqual(['Bearer in-yaml']);
});

test('a user that is gone from the kubeconfig after a 401 is not replaced by nobody', async () => {
  const directory = tempDirectory();
  const server = await reachable(undefined, (_, response) => {
    server.kubeconfig({ user: {}, directory });
    return response.json({}, 401);
  });
  expectRefusal(await server.explain({ directory }), 'rejected the credential');
  expect(server.authorizations()).toEqual(['Bearer abc']);
});
