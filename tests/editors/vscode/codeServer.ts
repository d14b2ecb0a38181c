// Runs code-server with the packaged extension installed, and a browser to look at it.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { type Browser, chromium } from "playwright-core";

import { eventually } from "../support/eventually.ts";
import { Home } from "../support/folder.ts";
import { installedEditors, repository, serverBinary } from "../support/locations.ts";
import { run, stop } from "../support/processes.ts";

/** Its own Node.js: under an older one the page loads, but no extension starts. */
const NODE = path.join(installedEditors, "code-server/bin/node");
const ENTRY = path.join(installedEditors, "code-server/share/code-server/out/node/entry.js");
const SLOW_STEP_MS = 300_000;

/** Nothing pops up over the editor, nothing is saved unasked, and nothing is fetched. */
const QUIET_SETTINGS = {
  "breadcrumbs.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "problems.autoReveal": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
};

export class CodeServer {
  private constructor(
    readonly home: Home,
    readonly url: string,
    readonly browser: Browser,
    private readonly child: ChildProcess,
  ) {}

  static async start(): Promise<CodeServer> {
    const home = new Home();
    // Without VSCODE_CLI, extensions get the PATH of a login shell and not this one.
    const env = { ...home.environment, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
    const folders = ["--extensions-dir", home.path("extensions"), "--user-data-dir", home.path("data")];
    const vsix = home.path("stateward.vsix");
    await run("npm", ["run", "package", "--", serverBinary, "--out", vsix], {
      cwd: path.join(repository, "editors/vscode"),
      timeout: SLOW_STEP_MS,
    });
    await run(NODE, [ENTRY, ...folders, "--install-extension", vsix], { env, timeout: SLOW_STEP_MS });

    // Playwright passes --no-sandbox unless the sandbox is asked for, and root cannot have one.
    const browser = await chromium.launch({
      executablePath: (await run("sh", ["-c", "command -v chromium"])).trim(),
      chromiumSandbox: process.getuid?.() !== 0,
      args: ["--disable-gpu", "--disable-quic"],
    });
    const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    const child = spawn(NODE, [ENTRY, ...folders, ...offline, "--bind-addr", "127.0.0.1:0", "--auth", "none"], {
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    let printed = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk: Buffer) => (printed += String(chunk)));
    try {
      const url = await eventually(() => /http:\/\/127\.0\.0\.1:\d+/.exec(printed)?.[0] ?? assert.fail(printed));
      return new CodeServer(home, url, browser, child);
    } catch (error) {
      await Promise.all([browser.close(), stop(child)]);
      throw error;
    }
  }

  /** The copy of the server that came inside the installed extension. */
  get bundledServer(): string {
    const installed = fs.readdirSync(this.home.path("extensions")).find((name) => name.startsWith("stateward."));
    assert.ok(installed, "the extension is not installed");
    return this.home.path(`extensions/${installed}/bin/stateward`);
  }

  /** For the next window. Every folder is trusted, unless the settings turn workspace trust on. */
  setUserSettings(settings: object): void {
    const all = { ...QUIET_SETTINGS, "security.workspace.trust.enabled": false, ...settings };
    this.home.write("data/User/settings.json", JSON.stringify(all));
    // This is a remote window, which takes a path on the server's machine only from that machine's settings.
    this.home.write("data/Machine/settings.json", JSON.stringify(settings));
  }

  async stop(): Promise<void> {
    await this.browser.close();
    await stop(this.child);
  }
}
