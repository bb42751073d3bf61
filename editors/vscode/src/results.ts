/** What the server's commands give. Only a preview has more than its text. */
export interface Result {
  text: string;
  environments?: string[];
  parses?: boolean;
}

/** Runs a command of the server. There is no result while no server runs, or for a file that it does not read. */
export type Run = (command: string, ...parameters: (string | null)[]) => Promise<Result | null | undefined>;
