// VS Code as code-server, with the packed extension, seen through Chromium. Both are taken from PATH.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import process from 'node:process';
import { URLSearchParams } from 'node:url';
import { chromium } from 'playwright-core';

export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 240_000);

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.autoClosingBrackets': 'never',
  'editor.minimap.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.enabled': false,
  'json.schemaDownload.enable': false,
  'telemetry.telemetryLevel': 'off',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function onPath(program) {
  const found = process.env.PATH.split(delimiter).map((directory) => join(directory, program)).find(existsSync);
  if (!found) throw new Error(`${program} is not on PATH`);
  return found;
}

function address(server) {
  return new Promise((resolve, reject) => {
    let output = '';
    server.stderr.on('data', (chunk) => (output += chunk));
    server.stdout.on('data', (chunk) => {
      output += chunk;
      const match = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(output);
      if (match) resolve(match[1]);
    });
    server.on('exit', () => reject(new Error(`code-server ended:\n${output}`)));
  });
}

/** Opens `file` in a window on `folder`, and gives the page. `cleanups` gets what must be run at the end. */
export async function launch(scratch, folder, file, cleanups) {
  write(join(scratch, 'user/User/settings.json'), JSON.stringify(SETTINGS));
  const xdg = join(scratch, 'xdg');
  const env = { ...process.env, XDG_CONFIG_HOME: xdg, XDG_DATA_HOME: xdg, EXTENSIONS_GALLERY: '{}' };
  const state = ['--user-data-dir', join(scratch, 'user'), '--extensions-dir', join(scratch, 'extensions')];
  execFileSync(onPath('code-server'), [...state, '--install-extension', 'renderlint.vsix'], { env });

  const flags = '--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy';
  const options = { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] };
  const server = spawn(onPath('code-server'), [...state, ...flags.split(' '), '--disable-workspace-trust'], options);
  // The launcher does not pass signals on, so its whole process group is ended.
  cleanups.push(() => process.kill(-server.pid, 'SIGKILL'));
  const host = await address(server);

  const browser = await chromium.launch({
    executablePath: onPath('chromium'),
    timeout: PATIENCE_MS,
    args: [
      ...'--disable-background-networking --disable-component-update --disable-sync --disable-gpu'.split(' '),
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  cleanups.push(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1300, height: 560 }, deviceScaleFactor: 1.5 });
  page.setDefaultTimeout(PATIENCE_MS);
  const payload = JSON.stringify([['openFile', `vscode-remote://${host}${join(folder, file)}`]]);
  await page.goto(`http://${host}/?${new URLSearchParams({ folder, payload })}`);
  await page.locator('.monaco-editor .view-line').first().waitFor();
  return page;
}
