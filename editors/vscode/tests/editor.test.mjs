// Needs renderlint.vsix, code-server and Chromium: .ci/editors provides them. SCREENSHOTS=FOLDER keeps pictures.
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import process from 'node:process';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { launch, PATIENCE_MS, write } from './code-server.mjs';

const { fixes, chart } = JSON.parse(readFileSync('../cases.json', 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'renderlint-'));
const folder = join(scratch, 'infra');
const cleanups = [() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })];
const SQUIGGLE = '.monaco-editor .squiggly-warning, .monaco-editor .squiggly-error';
let page;

before(async () => {
  for (const { host, files } of [...fixes, { host: '', files: chart }]) {
    for (const [path, lines] of Object.entries(files)) write(join(folder, host, path), `${lines.join('\n')}\n`);
  }
  page = await launch(scratch, folder, join(fixes[0].host, fixes[0].open), cleanups);
});

after(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

async function keep(name) {
  if (!process.env.SCREENSHOTS) return;
  // A hover fades in.
  await sleep(500);
  await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

function editorTest(name, body) {
  test(name, async () => {
    try {
      await body();
      await keep(name.split(/\W+/).slice(0, 3).join('-'));
    } catch (error) {
      await page.screenshot({ path: 'failure.png' });
      throw error;
    }
  });
}

/** Types into Quick Open, and takes the first row once it shows `label`. */
async function pick(query, label) {
  await page.keyboard.press('Control+p');
  await page.locator('.quick-input-box input').fill(query);
  await page.locator('.quick-input-list .monaco-list-row.focused', { hasText: label }).waitFor();
  await page.keyboard.press('Enter');
}

async function open(path) {
  await pick(join(folder, path), basename(path));
  await page.locator(`.monaco-editor[data-uri$="${path}"] .view-line`).first().waitFor();
}

async function squiggleCentre() {
  const squiggle = page.locator(SQUIGGLE).first();
  let box;
  // It is drawn anew whenever diagnostics arrive.
  while (!box) box = await squiggle.waitFor().then(() => squiggle.boundingBox());
  return [box.x + box.width / 2, box.y + box.height / 2];
}

async function eventually(condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!condition()) {
    assert(Date.now() < deadline, `timed out: ${condition}`);
    await sleep(100);
  }
}

/** How often the extension's log says that it started the binary that it carries. */
function starts() {
  const logs = join(scratch, 'user/logs');
  const log = readdirSync(logs, { recursive: true }).find((path) => basename(path) === 'renderlint.log');
  return readFileSync(join(logs, log), 'utf8').split('/bin/renderlint: renderlint').length - 1;
}

async function savedLines(path) {
  const read = () => readFileSync(join(folder, path), 'utf8');
  const old = read();
  await page.keyboard.press('Control+s');
  await eventually(() => ![old, ''].includes(read()));
  return read().trimEnd().split('\n');
}

for (const [index, row] of fixes.entries()) {
  editorTest(`${row.host}: a diagnostic is shown, and its quick fix mends the buffer`, async () => {
    const path = join(row.host, row.open);
    if (index > 0) await open(path);
    // The lens moves the lines down when it arrives.
    await page.locator('.codelens-decoration a').first().waitFor();
    // Playwright's own hover and click are blocked by the editor's overlays.
    const centre = await squiggleCentre();
    await page.mouse.move(...centre);
    await page.locator('.monaco-hover', { hasText: row.rule }).waitFor();
    await page.mouse.click(...centre);
    await page.locator('.lightBulbWidget, [class*=codicon-gutter-lightbulb]').first().waitFor();
    await page.keyboard.press('Control+.');
    await page.locator('.action-widget .monaco-list-row.focused').waitFor();
    await page.keyboard.press('Enter');
    await page.locator(SQUIGGLE).first().waitFor({ state: 'detached' });
    assert.deepEqual(await savedLines(path), row.files[row.open].with(row.line - 1, row.fixed));
  });
}

editorTest('the restarted server checks unsaved text', async () => {
  await open(join(fixes[0].host, fixes[0].open));
  await pick('>renderlint: Restart Server', 'Restart Server');
  await eventually(() => starts() === 2);
  await page.keyboard.press('Control+z');
  await page.locator(SQUIGGLE).first().waitFor();
});

const WEB = 'charts/shop/templates/web.yaml';
const shown = (scheme, text) => page.locator(`.monaco-editor[data-uri^="${scheme}:"] .view-line`, { hasText: text }).first().waitFor();

async function goTo(line, column) {
  await page.keyboard.press('Control+1');
  await pick(`:${line}:${column}`, `line ${line}`);
}

editorTest('the lens opens a preview, whose environment can be chosen', async () => {
  await open(WEB);
  await page.locator('.codelens-decoration a', { hasText: 'Preview: written to the cluster' }).click();
  await shown('renderlint-preview', /replicas:\s2$/);
  await pick(">renderlint: Choose the Preview's Environment", 'Environment');
  await page.locator('.quick-input-list .monaco-list-row.focused', { hasText: 'prod' }).waitFor();
  await page.keyboard.press('Enter');
  await shown('renderlint-preview', /replicas:\s12$/);
});

editorTest('hover gives the value in each environment', async () => {
  await page.keyboard.press('Control+b');
  await goTo(6, 26);
  await pick('>Show or Focus Hover', 'Hover');
  await page.locator('.monaco-hover', { hasText: 'In prod: 12' }).waitFor();
});

editorTest('completion finishes a name, and the preview follows', async () => {
  await goTo(4, 13);
  await page.keyboard.type('-{{ .Values.re');
  await page.locator('.suggest-widget .monaco-list-row.focused', { hasText: 'replicas' }).waitFor();
  await keep('completion');
  await shown('renderlint-preview', /replicas:\s12$/);
  await page.keyboard.press('Tab');
  await page.keyboard.type(' }}');
  await shown('renderlint-preview', /name:\sshop-12$/);
});

editorTest('references and definitions are listed', async () => {
  await goTo(6, 26);
  await page.keyboard.press('Shift+F12');
  await page.locator('.peekview-title', { hasText: 'References' }).waitFor();
  await page.locator('.ref-tree .monaco-list-row', { hasText: 'shop-{{' }).waitFor();
  await page.keyboard.press('Escape');
  await pick('>Peek Definition', 'Peek Definition');
  await page.locator('.ref-tree .monaco-list-row', { hasText: 'values.yaml' }).waitFor();
  await page.keyboard.press('Escape');
});

editorTest('a rule is explained from its diagnostic', async () => {
  await goTo(11, 38);
  await pick('>Show or Focus Hover', 'Hover');
  await page.locator('.monaco-hover .code-link', { hasText: 'misspelt-name' }).waitFor();
  await keep('finding');
  await page.locator('.monaco-hover .code-link').click();
  await shown('renderlint-rule', /#\smisspelt-name/);
});

editorTest('a setting hides the lower levels', async () => {
  await page.locator(SQUIGGLE).first().waitFor();
  write(join(folder, '.vscode/settings.json'), JSON.stringify({ 'renderlint.lowestLevel': 'error' }));
  await page.locator('.monaco-editor .squiggly-warning').first().waitFor({ state: 'detached' });
});

editorTest('a program that cannot start is explained', async () => {
  write(join(folder, '.vscode/settings.json'), JSON.stringify({ 'renderlint.path': join(scratch, 'missing') }));
  await page.locator('.notification-toast', { hasText: 'renderlint could not start' }).waitFor();
});
