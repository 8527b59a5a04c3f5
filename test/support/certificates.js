import selfsigned from 'selfsigned';

/** A self-signed certificate for loopback, usable as its own authority, by a server or a client. */
export function certificate(commonName, ...dnsNames) {
  const altNames = [
    ...['localhost', ...dnsNames].map((value) => ({ type: 2, value })),
    { type: 7, ip: '127.0.0.1' },
  ];
  const { cert, private: key } = selfsigned.generate([{ name: 'commonName', value: commonName }], {
    keySize: 2048,
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - 3600_000),
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  return { cert, key };
}

/** Binds a server to a free loopback port, and returns the port. */
export function listen(server) {
  return new Promise((resolve) =>
    server.listen(0, '127.0.0.1', () => resolve(server.address().port)),
  );
}
