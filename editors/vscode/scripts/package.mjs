// Builds cclint.vsix. It carries the program that CCLINT_BINARY names, or else a fresh release build.

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const extension = resolve(import.meta.dirname, "..");
const repository = resolve(extension, "../..");
const program = process.platform === "win32" ? "cclint.exe" : "cclint";

function buildServer() {
  const target = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");
  const options = ["--release", "--locked", "--package", "cclint-cli", "--target-dir", target];
  execFileSync("cargo", ["build", ...options], { cwd: repository, stdio: "inherit" });
  return join(target, "release", program);
}

// npm runs scripts in the package's folder; INIT_CWD is where the user was.
const given = process.env.CCLINT_BINARY;
const server = given ? resolve(process.env.INIT_CWD ?? ".", given) : buildServer();

process.chdir(extension);
for (const folder of ["dist", "server"]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}
copyFileSync(server, join("server", program));
chmodSync(join("server", program), 0o755);
copyFileSync(join(repository, "LICENSE"), "LICENSE");

const bundle = { bundle: true, minify: true, target: "es2022", outdir: "dist" };
await build({ ...bundle, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] });
await build({ ...bundle, entryPoints: ["src/webview/page.ts", "src/webview/style.css"] });
await createVSIX({ packagePath: "cclint.vsix", dependencies: false, allowMissingRepository: true });
