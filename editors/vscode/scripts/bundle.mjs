// Bundles the source and its libraries into dist/, with the notices that their licences ask for.

import fs from "node:fs";
import path from "node:path";

import { build } from "esbuild";

/** @param {string} extension the extension's folder */
export async function bundle(extension) {
  const { metafile } = await build({
    absWorkingDir: extension,
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.js",
    bundle: true,
    minify: true,
    metafile: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  const libraries = Object.keys(metafile.inputs).flatMap(
    (input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
  );
  const notices = [...new Set(libraries)].sort().map((library) => notice(path.join(extension, library)));
  fs.writeFileSync(path.join(extension, "dist", "third-party-notices.txt"), notices.join("\n\n"));
}

/**
 * @param {string} library a package's folder
 * @returns {string}
 */
function notice(library) {
  const { name, version } = JSON.parse(fs.readFileSync(path.join(library, "package.json"), "utf8"));
  const licence = fs.readdirSync(library).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} is bundled, but has no licence file`);
  return `== ${name} ${version} ==\n\n${fs.readFileSync(path.join(library, licence), "utf8")}`;
}
