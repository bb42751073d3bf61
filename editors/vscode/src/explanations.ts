import * as vscode from 'vscode';
import type { Run } from './results';

export const EXPLAIN = 'renderlint.explain';
const SCHEME = 'renderlint-rule';

export function provideExplanations(run: Run): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: async (uri) => (await run(EXPLAIN, uri.query))?.text,
  });
}

export async function showExplanation(rule: string): Promise<void> {
  const page = vscode.Uri.from({ scheme: SCHEME, path: `/${rule}.md`, query: rule });
  await vscode.window.showTextDocument(page, { viewColumn: vscode.ViewColumn.Beside });
}
