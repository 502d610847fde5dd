import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasNativeBinding, resolveManifest, TFJS_NODE } from "../lib/experiment/bundle/packages";
import { CommandError } from "./errors";
import { runProgram } from "./subprocess";

/**
 * `treelab install-native`: runs tfjs-node's install script, which `npm install` skips because it
 * downloads libtensorflow from outside the registry.
 */
export async function installNativeBackend(root: string): Promise<void> {
  const manifest = resolveManifest(TFJS_NODE, root);
  if (!manifest) {
    throw new CommandError(
      `${TFJS_NODE} is not installed in ${root}. Run: npm install --ignore-scripts ${TFJS_NODE}`,
    );
  }
  if (!hasNativeBinding(manifest)) {
    const packageDirectory = dirname(manifest);
    // The script accepts any library that it finds, even one from an interrupted download.
    rmSync(join(packageDirectory, "deps"), { recursive: true, force: true });
    // Use `npm run`, since `npm rebuild` obeys the settings that disable install scripts.
    await runProgram(["npm", "run", "install", "--prefix", packageDirectory]).catch(
      (error: Error) => console.error(error.message),
    );
    if (!hasNativeBinding(manifest)) {
      throw new CommandError(
        `The binding of ${TFJS_NODE} does not load. Networks still run on WebAssembly, the default.`,
      );
    }
  }
  console.log("The native backend is installed. Set TREELAB_BACKEND=native to use it.");
}
