// Preloaded into every process of a notebook or an example under test. Node's fetch, http and tls,
// and undici, all connect through this method; zeromq, which the kernel uses, does not.
import { Socket } from "node:net";

Socket.prototype.connect = (): never => {
  const error = new Error("Examples, and notebooks at sample scale, must not use the network.");
  // HTTP clients retry an error that has no code.
  throw Object.assign(error, { code: "ERR_ACCESS_DENIED" });
};
