import * as vscode from 'vscode';
import { type ClientCapabilities, LanguageClient, type StaticFeature } from 'vscode-languageclient/node';
import { EXPLAIN, showExplanation } from './explanations';
import { PREVIEW, type Previews } from './previews';
import { selector } from './selector';

/** Without it the server would show each preview and explanation as a message. */
const showsResults: StaticFeature = {
  fillClientCapabilities: (capabilities: ClientCapabilities): void => {
    capabilities.experimental = { renderlintResults: true };
  },
  initialize: (): void => undefined,
  getState: () => ({ kind: 'static' }),
  clear: (): void => undefined,
};

/** A click on the rule's name opens its page. */
function linkToRule(diagnostic: vscode.Diagnostic): void {
  if (typeof diagnostic.code === 'string') {
    const query = JSON.stringify([diagnostic.code]);
    diagnostic.code = { value: diagnostic.code, target: vscode.Uri.from({ scheme: 'command', path: EXPLAIN, query }) };
  }
}

export function settings(): object | undefined {
  return vscode.workspace.getConfiguration().get('renderlint');
}

export function createClient(command: string, log: vscode.LogOutputChannel, previews: Previews): LanguageClient {
  const client = new LanguageClient('renderlint', 'renderlint', { command, args: ['lsp'] }, {
    documentSelector: selector,
    outputChannel: log,
    initializationOptions: settings,
    middleware: {
      handleDiagnostics: (uri, diagnostics, next): void => {
        diagnostics.forEach(linkToRule);
        next(uri, diagnostics);
      },
      executeCommand: async (name, parameters: unknown[], next): Promise<unknown> => {
        switch (name) {
          case PREVIEW:
            return previews.open(vscode.Uri.parse(String(parameters[0])));
          case EXPLAIN:
            return showExplanation(String(parameters[0]));
          default:
            return next(name, parameters);
        }
      },
    },
  });
  client.registerFeature(showsResults);
  return client;
}
