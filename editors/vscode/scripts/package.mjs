// Builds cclint.vsix. It carries the program that CCLINT_BINARY names, or else a fresh release build.
// `--target linux-x64` and the like build cclint-linux-x64.vsix, which VS Code installs only there.
// `--target universal` carries no program, and is for the remaining platforms.

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const extension = resolve(import.meta.dirname, "..");
const repository = resolve(extension, "../..");
const { target } = parseArgs({ options: { target: { type: "string" } } }).values;
const isUniversal = target === "universal";
const program = (target ?? process.platform).startsWith("win32") ? "cclint.exe" : "cclint";

function buildServer() {
  if (target) throw new Error(`CCLINT_BINARY must name the program for ${target}`);
  const folder = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");
  const options = ["--release", "--locked", "--package", "cclint-cli", "--target-dir", folder];
  execFileSync("cargo", ["build", ...options], { cwd: repository, stdio: "inherit" });
  return join(folder, "release", program);
}

// npm runs scripts in the package's folder; INIT_CWD is where the user was.
const given = process.env.CCLINT_BINARY;
const findServer = () => (given ? resolve(process.env.INIT_CWD ?? ".", given) : buildServer());
const server = isUniversal ? undefined : findServer();

process.chdir(extension);
for (const folder of ["dist", "server"]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}
if (server) {
  copyFileSync(server, join("server", program));
  chmodSync(join("server", program), 0o755);
} else {
  // vsce refuses an entry of `files` that matches nothing.
  writeFileSync(join("server", "README.md"), "This package runs the cclint on PATH.\n");
}
copyFileSync(join(repository, "LICENSE"), "LICENSE");

const bundle = { bundle: true, minify: true, target: "es2022", outdir: "dist" };
await build({ ...bundle, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] });
await build({ ...bundle, entryPoints: ["src/webview/page.ts", "src/webview/style.css"] });
await createVSIX({
  packagePath: target ? `cclint-${target}.vsix` : "cclint.vsix",
  target: isUniversal ? undefined : target,
  dependencies: false,
  allowMissingRepository: true,
});
