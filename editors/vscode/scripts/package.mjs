// Packs renderlint.vsix around a binary. Usage: npm run package -- BINARY [TARGET, such as darwin-arm64]
import { chmodSync, copyFileSync, mkdirSync, rmSync } from 'node:fs';
import process from 'node:process';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

const [binary, target = `${process.platform}-${process.arch}`] = process.argv.slice(2);
if (!binary) {
  process.stderr.write('usage: npm run package -- BINARY [TARGET]\n');
  process.exit(2);
}

const bundled = target.startsWith('win32') ? 'bin/renderlint.exe' : 'bin/renderlint';
rmSync('bin', { recursive: true, force: true });
mkdirSync('bin');
copyFileSync(binary, bundled);
chmodSync(bundled, 0o755);
copyFileSync('../../LICENSE', 'LICENSE');

await build({
  entryPoints: ['src/extension.ts'],
  outfile: 'dist/extension.js',
  bundle: true,
  minify: true,
  platform: 'node',
  external: ['vscode'],
});
await createVSIX({ packagePath: 'renderlint.vsix', target, dependencies: false, allowMissingRepository: true });
