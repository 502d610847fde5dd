// Jupyter's wire protocol: https://jupyter-client.readthedocs.io/en/latest/messaging.html
import { createHmac, randomUUID } from "node:crypto";

const DELIMITER = "<IDS|MSG>";
const SESSION = randomUUID();

export interface Message {
  type: string;
  parentId?: string;
  content: Record<string, unknown>;
}

function computeSignature(key: string, parts: string[]): string {
  return createHmac("sha256", key).update(parts.join("")).digest("hex");
}

export function encodeMessage(key: string, id: string, type: string, content: object): string[] {
  const header = {
    msg_id: id,
    msg_type: type,
    session: SESSION,
    username: "treelab",
    date: new Date().toISOString(),
    version: "5.3",
  };
  const parts = [header, {}, {}, content].map((part) => JSON.stringify(part));
  return [DELIMITER, computeSignature(key, parts), ...parts];
}

export function decodeMessage(key: string, frames: Buffer[]): Message {
  const texts = frames.map(String);
  const [signature, ...parts] = texts.slice(texts.indexOf(DELIMITER) + 1);
  if (signature !== computeSignature(key, parts)) throw new Error("Invalid message signature.");
  const [header, parent, , content] = parts.map((part) => JSON.parse(part));
  return { type: header.msg_type, parentId: parent.msg_id, content };
}
