import { once } from "node:events";
import { basename } from "node:path";
import spawn from "cross-spawn";
import { CommandError } from "./errors";

/** Runs a program with inherited stdio. Throws unless it exits with code 0. */
export async function runProgram(
  [program, ...args]: string[],
  env: NodeJS.ProcessEnv = process.env,
): Promise<void> {
  const child = spawn(program, args, { stdio: "inherit", env });
  const killChild = (): void => void child.kill();
  // The terminal also sends SIGINT to the child, so wait for the child to exit.
  const ignoreSignal = (): void => {};
  process.on("SIGTERM", killChild).on("SIGINT", ignoreSignal);
  const [code, signal] = await once(child, "exit");
  process.off("SIGTERM", killChild).off("SIGINT", ignoreSignal);
  if (code !== 0) {
    const name = basename(program === process.execPath ? args[0] : program);
    throw new CommandError(`${name} failed (${signal ?? `exit code ${code}`}).`);
  }
}
