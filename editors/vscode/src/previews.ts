import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Run } from './results';

export const PREVIEW = 'renderlint.preview';
const SCHEME = 'renderlint-preview';
const PAUSE_MS = 100;
const NO_ENVIRONMENT = '(no environment)';
/** Without it, the preview is coloured as the file that is written. */
const TEMPLATE_EXTENSION = /\.(j2|jinja2?|erb|epp|(tf)?tpl|(go|c)?tmpl)$/i;

/** Read-only documents that show what a template renders to. Each has its template's URI as its query. */
export class Previews implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  /** By template. */
  private readonly environments = new Map<string, string | null>();
  private pause: NodeJS.Timeout | undefined;

  constructor(private readonly run: Run) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      this.changes,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      // Any file may hold a value that a template reads.
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === 'file' || document.isUntitled) {
          this.refresh();
        }
      }),
      vscode.languages.onDidChangeDiagnostics(() => {
        this.refresh();
      }),
      vscode.commands.registerTextEditorCommand('renderlint.openPreview', ({ document }) => {
        void this.open(templateOf(document.uri));
      }),
      vscode.commands.registerCommand('renderlint.chooseEnvironment', (shown?: vscode.Uri) => this.choose(shown)),
    );
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const result = await this.run(PREVIEW, uri.query, this.environments.get(uri.query) ?? null);
    // While a tag is half typed, the last output stays.
    const shown = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
    const kept = result?.parses === false ? shown?.getText() : undefined;
    return kept ?? result?.text ?? '«Only a template that is open has a preview.»\n';
  }

  async open(template: vscode.Uri): Promise<void> {
    const path = `/Preview of ${posix.basename(template.path).replace(TEMPLATE_EXTENSION, '')}`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query: template.toString() });
    const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
    const viewColumn = shown?.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true, preview: false });
    this.changes.fire(uri);
  }

  private async choose(shown = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    if (shown === undefined) {
      return;
    }
    const template = templateOf(shown);
    const names = (await this.run(PREVIEW, template.toString()))?.environments ?? [];
    const placeHolder = `Environment, now ${this.environments.get(template.toString()) ?? 'none'}`;
    const name = await vscode.window.showQuickPick([...names, NO_ENVIRONMENT], { placeHolder });
    if (name !== undefined) {
      this.environments.set(template.toString(), name === NO_ENVIRONMENT ? null : name);
      await this.open(template);
    }
  }

  private refresh(): void {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      for (const { uri } of vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === SCHEME)) {
        this.changes.fire(uri);
      }
    }, PAUSE_MS);
  }
}

function templateOf(uri: vscode.Uri): vscode.Uri {
  return uri.scheme === SCHEME ? vscode.Uri.parse(uri.query) : uri;
}
