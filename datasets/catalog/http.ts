// HTTP GET with proxies, timeouts and retries.
import type * as Undici from "undici";

export interface DownloadOptions {
  /** The timeout for the headers and for each chunk of the body. The total time is unlimited. */
  stallSeconds?: number;
  /** The delay before the first retry. It doubles with each further retry. */
  retryDelaySeconds?: number;
  /** Whether to retry when no connection can be opened. */
  retryUnreachable?: boolean;
}

/** The server is reachable, but was rate-limited, overloaded or stalled on every attempt. */
export class ServerBusyError extends Error {}

const BUSY_STATUSES = [408, 429, 500, 502, 503, 504];
const MAX_STATUS_RETRIES = 7;
const MAX_RETRY_AFTER_MILLISECONDS = 120_000;
const MAX_CONNECTION_RETRIES = 5;
/** Node's default of 250 ms per address fails on a high-latency link. */
const CONNECT_OPTIONS = { autoSelectFamilyAttemptTimeout: 2500 };

const STALL_CODE = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/;
const RESET_CODE = /^(ECONNRESET|EPIPE|UND_ERR_(SOCKET|PRX_CONN|RES_CONTENT_LENGTH_MISMATCH))$/;
const UNREACHABLE_CODE =
  /^(EAI_AGAIN|ECONNREFUSED|EHOSTUNREACH|ENETUNREACH|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/;

const hasCode = (error: unknown, pattern: RegExp): boolean =>
  pattern.test(String((error as NodeJS.ErrnoException).code));

/** Concatenates a stream, and throws as soon as it exceeds `maxBytes`. */
export async function readBytes(
  stream: AsyncIterable<Uint8Array> | Uint8Array[],
  maxBytes: number,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    byteCount += chunk.length;
    if (byteCount > maxBytes) throw new Error(`the size exceeds the limit of ${maxBytes} bytes`);
  }
  return Buffer.concat(chunks);
}

async function importUndici(): Promise<typeof Undici> {
  // The package installs its own agent for the global fetch unless one exists. Reading `Response`
  // makes Node install its built-in agent first.
  void globalThis.Response;
  return import("undici");
}

/** Creates an agent that honours HTTP_PROXY, HTTPS_PROXY and NO_PROXY. */
function createAgent(undici: typeof Undici, timeout: number): Undici.Dispatcher {
  const createPool = (origin: string | URL, options: object): Undici.Dispatcher =>
    new undici.Pool(origin, { ...options, headersTimeout: timeout, bodyTimeout: timeout });
  try {
    return new undici.EnvHttpProxyAgent({
      factory: createPool,
      // This pool sends CONNECT requests to the proxy.
      clientFactory: createPool,
      // Proxies commonly allow CONNECT to port 443 only, so http: URLs are forwarded instead.
      proxyTunnel: false,
      connect: CONNECT_OPTIONS,
    });
  } catch (cause) {
    const example = "http://proxy.example.org:3128";
    throw new Error(`HTTP_PROXY and HTTPS_PROXY must be URLs, such as ${example}`, { cause });
  }
}

/** `fetch` throws only "fetch failed" or "terminated", with the reason in `cause`. */
function throwFetchCause(error: NodeJS.ErrnoException): never {
  if (typeof error.code !== "string" && error.cause instanceof Error) throwFetchCause(error.cause);
  throw error;
}

/**
 * Returns the body at `url`. undici retries `BUSY_STATUSES`, with backoff or after `Retry-After`.
 * It can resume an interrupted body only by a range request, which many servers ignore, so p-retry
 * restarts the request after a connection error.
 */
export async function downloadBytes(
  url: string,
  maxBytes: number,
  { stallSeconds = 30, retryDelaySeconds = 0.5, retryUnreachable = true }: DownloadOptions = {},
): Promise<Buffer> {
  const [undici, { default: pRetry }] = await Promise.all([importUndici(), import("p-retry")]);
  const minTimeout = 1000 * retryDelaySeconds;
  const agent = createAgent(undici, 1000 * stallSeconds);
  const dispatcher = new undici.RetryAgent(agent, {
    statusCodes: BUSY_STATUSES,
    errorCodes: [],
    maxRetries: MAX_STATUS_RETRIES,
    minTimeout,
    maxTimeout: MAX_RETRY_AFTER_MILLISECONDS,
  });
  const requestBody = async (): Promise<Buffer> => {
    const response = await undici.fetch(url, { dispatcher });
    const { ok, status } = response;
    if (!ok) throw Object.assign(new Error(`the server answered ${status}`), { status });
    return readBytes(response.body ?? [], maxBytes);
  };
  const retryCodes = [STALL_CODE, RESET_CODE, ...(retryUnreachable ? [UNREACHABLE_CODE] : [])];
  try {
    return await pRetry(() => requestBody().catch(throwFetchCause), {
      retries: MAX_CONNECTION_RETRIES,
      minTimeout,
      shouldRetry: ({ error }) => retryCodes.some((pattern) => hasCode(error, pattern)),
    });
  } catch (cause) {
    if (cause instanceof undici.errors.RequestRetryError) {
      const message = `the server answered ${cause.statusCode} after ${MAX_STATUS_RETRIES + 1} attempts`;
      throw new ServerBusyError(message, { cause });
    }
    if (!hasCode(cause, STALL_CODE)) throw cause;
    throw new ServerBusyError(`each attempt timed out after ${stallSeconds} seconds`, { cause });
  } finally {
    await agent.destroy();
  }
}
