// Unpatched tslab, to show that each of our patches is still needed.
import { ZmqServer } from "tslab/dist/jupyter.js";
import { startKernel } from "tslab/dist/main.js";

// The only patch applied here, which has a separate test: without it, tslab occasionally loses the
// first request, and every other test hangs.
ZmqServer.prototype.bindSocket = async function (socket, port) {
  try {
    socket.bindSync(`${this.connInfo.transport}://${this.connInfo.ip}:${port}`);
  } catch (error) {
    // tslab would only log it, and then never answer.
    console.error(error.message);
    process.exit(1);
  }
};

process.on("disconnect", () => process.exit());
startKernel({ configPath: process.argv[2], enableFindLocal: false });
