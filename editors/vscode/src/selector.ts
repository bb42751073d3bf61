import patterns from './patterns.json';

interface Filter {
  scheme: string;
  pattern?: string;
  language?: string;
}

/** An untitled buffer has no path, so here alone the language decides. */
const UNTITLED_LANGUAGES = ['plaintext', 'yaml', 'jinja', 'jinja-yaml', 'ansible-jinja', 'helm', 'gotmpl', 'erb'];

function inAnyCase(word: string): string {
  return word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}

/** Files are matched by path, since their language depends on the other extensions. The server picks the templates. */
export const selector: Filter[] = [
  ...patterns.extensions.map((extension) => ({ scheme: 'file', pattern: `**/*.${inAnyCase(extension)}` })),
  { scheme: 'file', pattern: `**/{${patterns.directories.join(',')}}/**` },
  { scheme: 'file', pattern: `**/{${patterns.names.join(',')}}` },
  ...UNTITLED_LANGUAGES.map((language) => ({ scheme: 'untitled', language })),
];
