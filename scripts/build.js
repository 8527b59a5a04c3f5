import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

/**
 * The client library imports these at its top, though only a legacy auth provider, a SOCKS proxy or
 * its generated API classes use them. Each becomes a bundle of its own, loaded on first use.
 */
const DEFERRED = {
  'openid-client': ['discovery', 'refreshTokenGrant'],
  'jsonpath-plus': ['JSONPath'],
  'socks-proxy-agent': ['SocksProxyAgent'],
};
/** Imported by the library for code that this project never calls. */
const UNUSED = {
  'node-fetch': ['Headers'],
  './gen/index.js': ['createConfiguration', 'ServerConfiguration'],
};

const forwarder = (module, name) =>
  `export function ${name}(...args) {
    const real = require('./${module}.cjs').${name};
    return new.target ? new real(...args) : real(...args);
  }`;

const lightClient = {
  name: 'light-client',
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path, importer, namespace }) => {
      if (namespace === 'light') return { path, external: true };
      const replaced = importer.includes('client-node') && (DEFERRED[path] ?? UNUSED[path]);
      return replaced ? { path, namespace: 'light' } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: 'light' }, ({ path }) => ({
      contents: (
        DEFERRED[path]?.map((name) => forwarder(path, name)) ??
        UNUSED[path].map((name) => `export const ${name} = undefined;`)
      ).join('\n'),
    }));
  },
};

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'linked',
  // The launcher's vm.Script has no module loader, so import() must become require().
  supported: { 'dynamic-import': false },
  logLevel: 'error',
};

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  build({
    ...common,
    entryPoints: ['src/main.ts'],
    external: ['typescript'],
    plugins: [lightClient],
  }),
  build({
    ...common,
    entryPoints: Object.fromEntries(Object.keys(DEFERRED).map((name) => [name, name])),
  }),
]);
execFileSync(process.execPath, ['scripts/compile-cache.cjs'], {
  stdio: ['ignore', 'ignore', 'inherit'],
});
