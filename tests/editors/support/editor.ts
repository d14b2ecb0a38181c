import type { TestContext } from "node:test";

import type { Folder } from "./folder.ts";

/** What a person can do and see in any of the editors. */
export interface Editor {
  /** How many problems stateward shows in the active file. */
  problemCount(): Promise<number>;
  /** Goes to the first of them, and gives the text that it marks. */
  goToProblem(): Promise<string>;
  /** Picks, among the fixes at the cursor, the one whose title starts so. */
  applyFix(title: string): Promise<void>;
  /** Completes at so many characters before the end of a line, and picks the entry that has `label`. */
  complete(line: number, beforeEnd: number, label: string): Promise<void>;
  /** The active buffer, with the line ends that it would be saved with. */
  text(): Promise<string>;
  activeFileName(): Promise<string>;
  save(): Promise<void>;
}

/** Starts an editor on a file of a project, for as long as the test lasts. */
export type OpenEditor<Opened = Editor> = (context: TestContext, project: Folder, file: string) => Promise<Opened>;
