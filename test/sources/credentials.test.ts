import { describe, expect, test } from 'vitest';
import { certificate } from '../support/certificates.js';
import {
  execUser,
  expectRefusal,
  expectSuccess,
  loginPlugin,
  reachable,
} from '../support/connecting.js';
import { tempFile } from '../support/run.js';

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
