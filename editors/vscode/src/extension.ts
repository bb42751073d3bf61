import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { createClient, settings } from './client';
import { provideExplanations } from './explanations';
import { Previews } from './previews';
import type { Result, Run } from './results';
import { selector } from './selector';

const PATH_SETTING = 'renderlint.path';

let client: LanguageClient | undefined;
/** The last restart asked for. Each waits for the one before, so that no two servers run at once. */
let restarting: Promise<void> | undefined;

const run: Run = async (command, ...parameters) => {
  await restarting;
  return client?.sendRequest<Result | null>('workspace/executeCommand', { command, arguments: parameters });
};
const previews = new Previews(run);

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('renderlint', { log: true });
  const restart = (): Promise<void> => {
    restarting = (restarting ?? Promise.resolve()).then(stop).then(() => start(program(context), log));
    return restarting;
  };
  // A window that never shows a template never pays for a server.
  const startIfNeeded = (document: vscode.TextDocument): void => {
    if (restarting === undefined && vscode.languages.match(selector, document) > 0) {
      void restart();
    }
  };
  context.subscriptions.push(
    log,
    previews.register(),
    provideExplanations(run),
    vscode.commands.registerCommand('renderlint.restart', restart),
    vscode.workspace.onDidOpenTextDocument(startIfNeeded),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (restarting !== undefined && change.affectsConfiguration(PATH_SETTING)) {
        void restart();
      } else if (change.affectsConfiguration('renderlint')) {
        void client?.sendNotification('workspace/didChangeConfiguration', { settings: settings() });
      }
    }),
  );
  vscode.workspace.textDocuments.forEach(startIfNeeded);
}

export async function deactivate(): Promise<void> {
  await restarting;
  await stop();
}

function program(context: vscode.ExtensionContext): string {
  const configured = vscode.workspace.getConfiguration().get<string>(PATH_SETTING, '').trim();
  return configured || context.asAbsolutePath(process.platform === 'win32' ? 'bin/renderlint.exe' : 'bin/renderlint');
}

async function start(command: string, log: vscode.LogOutputChannel): Promise<void> {
  try {
    // The client library would report a missing program several times, and never name the setting.
    const { stdout } = await promisify(execFile)(command, ['--version'], { timeout: 30_000 });
    log.info(`${command}: ${stdout.trim()}`);
    client = createClient(command, log, previews);
    await client.start();
  } catch (error) {
    void explainFailure(error instanceof Error ? error.message : String(error));
  }
}

async function stop(): Promise<void> {
  const stopping = client;
  client = undefined;
  // This fails only for a server that has died or never started, which is as good as stopped.
  await stopping?.dispose().catch((): undefined => undefined);
}

async function explainFailure(cause: string): Promise<void> {
  const message = `renderlint could not start (${cause}). Set ${PATH_SETTING} to a renderlint that runs on this machine.`;
  if (await vscode.window.showErrorMessage(message, 'Open Settings')) {
    await vscode.commands.executeCommand('workbench.action.openSettings', PATH_SETTING);
  }
}
