import { type JupyterHandlerImpl, ZmqServer } from "tslab/dist/jupyter";
import type { Publisher } from "zeromq";

const LOOPBACK_HOSTS = ["127.0.0.1", "localhost"];

/** Returns tslab's server, patched to lose no output and to accept only authenticated requests. */
export function createServer(handler: JupyterHandlerImpl, connectionFile: string): ZmqServer {
  const server = new ZmqServer(handler, connectionFile);

  server["bindSocket"] = async (socket: Publisher, port: number): Promise<void> => {
    const { transport, ip, key } = server.connInfo;
    if (!LOOPBACK_HOSTS.includes(ip)) {
      throw new Error(`The kernel listens on loopback only, not on ${ip}.`);
    }
    if (!key) throw new Error(`${connectionFile} has no key to sign messages with.`);
    // tslab does not await its sends. After 512 consecutive ones zeromq defers a send and the rest
    // are lost, unless sending can never block: no timeout, and an unbounded queue.
    socket.sendTimeout = 0;
    socket.sendHighWaterMark = 0;
    // tslab starts to read while it binds asynchronously, and a socket cannot send during a bind.
    // An early request would therefore never be answered.
    socket.bindSync(`${transport}://${ip}:${port}`);
  };

  // tslab's error for an invalid signature includes the valid one, which any subscriber could read.
  const handleMessage = server.handleShellMessage.bind(server);
  server.handleShellMessage = (...message): Promise<void> =>
    handleMessage(...message).catch((error: Error) => {
      console.error(`The kernel ignored a message: ${error.message.replace(/(?<=hmac) .*/s, "")}`);
    });

  return server;
}
