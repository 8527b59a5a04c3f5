// `npm install -g git+URL` runs this in a clone that lacks the build tools, so it fetches them.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --global=false --ignore-scripts --include=dev --prefix .', { stdio: 'inherit' });
}
await import('./build.js');
