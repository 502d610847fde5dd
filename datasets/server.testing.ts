import { once } from "node:events";
import { createServer, request as sendRequest } from "node:http";
import { onTestFinished, vi } from "vitest";

/** Starts a loopback HTTP server for one test, and clears the user's proxy settings. */
export async function startServer(handleRequest) {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
    for (const variant of [name, name.toUpperCase()]) vi.stubEnv(variant, undefined);
  }
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    handleRequest(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
  return { server, requests, url: `http://127.0.0.1:${server.address().port}` };
}

/** Starts a forward proxy for http: URLs. */
export function startProxy() {
  return startServer((request, response) => {
    const upstream = sendRequest(request.url, (reply) => {
      reply.on("error", () => response.destroy());
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    upstream.on("error", () => response.destroy()).end();
  });
}
