// What the server offers beyond the Language Server Protocol.

import { RequestType } from "vscode-languageclient/node";

export interface FileStatus {
  kind: string;
  errors: number;
  warnings: number;
  summary?: string | null;
}

export interface Template {
  name: string;
  description: string;
}

/** Answers null for a file that is not one of ours. */
export const statusRequest = new RequestType<{ uri: string }, FileStatus | null, void>("stateward/status");

/** The workflows and kinds that can be created in a folder. */
export const templatesRequest = new RequestType<{ uri: string }, Template[], void>("stateward/templates");

export type ServerCommand = `stateward.${"fixAll" | "stamp" | "checkpoint" | "summary" | "diff" | "init"}`;
