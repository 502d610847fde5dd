import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnCommand, createProject } from "./project.testing";

/** Merges, as JupyterLab does, the user's settings (unless JUPYTER_NO_CONFIG) and the flags. */
const MOCK_JUPYTER_LAB = `#!${process.execPath}
  const { SETTINGS, JUPYTER_NO_CONFIG } = process.env;
  const ServerApp = JUPYTER_NO_CONFIG ? {} : JSON.parse(SETTINGS);
  for (const option of process.argv.slice(2)) {
    const [, name, value] = /(\\w+)=(.*)/.exec(option) ?? [];
    ServerApp[name] = value;
  }
  const { ip, token = "generated" } = ServerApp;
  const isShowingConfig = process.argv.includes("--show-config-json");
  console.log(isShowingConfig ? JSON.stringify({ ServerApp }, null, 1) : \`Serving \${ip} with "\${token}"\`);`;

test.skipIf(process.platform === "win32").each([
  [{ ip: "0.0.0.0", token: "configured" }, [], /^Serving 127.0.0.1 with "configured"/],
  [{ token: "" }, [], /settings are not used.*\nServing 127.0.0.1 with "generated"/],
  [{}, ["--ServerApp.token="], /^With these options JupyterLab would require no token.\n$/],
  [
    {},
    ["--ip=0.0.0.0"],
    /^With these options JupyterLab would listen on a non-loopback address.\n$/,
  ],
])(
  "JupyterLab keeps loopback and authentication with the settings %j and flags %j",
  async (settings, args, expectedOutput) => {
    const root = createProject({ "jupyter-lab": MOCK_JUPYTER_LAB });
    chmodSync(join(root, "jupyter-lab"), 0o755);
    const env = { PATH: root, SETTINGS: JSON.stringify(settings) };
    expect((await spawnCommand(root, ["lab", ...args], env)).output).toMatch(expectedOutput);
  },
);
