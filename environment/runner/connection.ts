import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

const CHANNELS = ["shell", "iopub", "stdin", "control", "hb"] as const;

/** The contents of a Jupyter connection file. */
export type Connection = Record<`${(typeof CHANNELS)[number]}_port`, number> &
  Record<"transport" | "ip" | "key" | "signature_scheme", string>;

/** Returns a connection with unused loopback ports and a random key. */
export async function createConnection(): Promise<Connection> {
  const ip = "127.0.0.1";
  const servers = CHANNELS.map(() => createServer().listen(0, ip));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server, i) => [
    `${CHANNELS[i]}_port`,
    (server.address() as AddressInfo).port,
  ]);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  const settings = { transport: "tcp", ip, key: randomUUID(), signature_scheme: "hmac-sha256" };
  return { ...Object.fromEntries(ports), ...settings };
}
