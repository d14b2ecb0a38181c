// Reading a file and moving about in it.

import { test } from "node:test";

import { comesToMatch } from "../support/eventually.ts";
import { Folder } from "../support/folder.ts";
import { storiesWithFirstId } from "../support/samples.ts";
import { expectSoundAndSave } from "../support/scenarios.ts";
import type { CodeServer } from "./codeServer.ts";
import { VsCode } from "./driver.ts";

export function testNavigation(codeServer: () => CodeServer): void {
  test("VS Code has the code lens, outline, hover, definition and rename", async (context) => {
    const project = new Folder({ "prd.json": storiesWithFirstId("US-1") });
    const vscode = await VsCode.open(codeServer(), context, project, "prd.json");
    const { page } = vscode;

    await vscode.lens("1 of 2 stories pass").waitFor();

    await vscode.runCommand("Explorer: Focus on Outline View");
    await page.locator(".outline-tree").getByText("US-2: Sail 🐢").waitFor();

    await vscode.placeCursor(4, '"] }'.length + 1);
    await page.keyboard.press("Control+k");
    await page.keyboard.press("Control+i");
    await page.locator(".monaco-hover").getByText("Refers to: Moor 🐢").waitFor();

    await page.keyboard.press("F12");
    await comesToMatch(() => page.locator('[id="status.editor.selection"]').innerText(), /^\s*Ln 3,/);

    await vscode.rename("US-1", "US-7");
    await expectSoundAndSave(vscode, project, "prd.json", storiesWithFirstId("US-7"));
  });
}
