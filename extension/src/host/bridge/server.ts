// HTTP on the loopback, for programs that know the token and for nobody else.

import { createHmac, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { PROTOCOL_VERSION } from "./requests";

const MAX_BODY_BYTES = 2 * 2 ** 20;
const STRANGER_MILLISECONDS = 30_000; // that a connection may idle before it has shown the token

/** `abort` is fired if the caller leaves. */
export type Answer = (request: unknown, abort: AbortController) => Promise<object>;
type Reply = [status: number, body: object];

export function listen(token: string, answer: Answer): { port: Promise<number>; close(): void } {
  const bearer = Buffer.from(`Bearer ${token}`);
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const abort = new AbortController();
    response.on("close", () => {
      if (!response.writableEnded) abort.abort();
    });
    route(request, abort)
      .then((reply) => send(response, reply))
      .catch(() => response.destroy());
  });
  server.on("connection", (socket) => socket.setTimeout(STRANGER_MILLISECONDS));
  server.listen(0, "127.0.0.1");

  async function route(request: IncomingMessage, abort: AbortController): Promise<Reply> {
    const { headers, socket } = request;
    const target = `${request.method ?? ""} ${request.url ?? ""}`;
    if ("origin" in headers || "sec-fetch-site" in headers) {
      return refusal(403, "forbidden-origin", "Browsers may not use the bridge.");
    }
    const port = socket.localPort ?? 0;
    if (headers.host !== `127.0.0.1:${port}` && headers.host !== `localhost:${port}`) {
      return refusal(403, "forbidden-host", "The Host header must name the loopback.");
    }
    // Lets a client make sure that this is the window, before it gives away the token or its code.
    const nonce = /^GET \/proof\/(\w{16,128})$/.exec(target)?.[1];
    if (nonce) return [200, { proof: createHmac("sha256", token).update(nonce).digest("hex") }];

    const given = Buffer.from(headers.authorization ?? "");
    if (given.length !== bearer.length || !timingSafeEqual(given, bearer)) {
      return refusal(401, "unauthorized", "The bearer token is missing or wrong.");
    }
    socket.setTimeout(0);
    if (target === "GET /health") return [200, { ok: true, protocolVersion: PROTOCOL_VERSION }];
    if (target !== "POST /rpc") return refusal(404, "not-found", "Use POST /rpc.");
    const body = await read(request);
    if (!body) return refusal(413, "request-too-large", "A request may have 2 MiB.");
    let parsed: unknown;
    try {
      parsed = JSON.parse(body.toString());
    } catch (error) {
      return refusal(400, "invalid-request", `The body is not JSON: ${String(error)}`);
    }
    return [200, await answer(parsed, abort)];
  }

  return {
    port: once(server, "listening").then(() => (server.address() as AddressInfo).port),
    close() {
      if (!server.listening) server.once("listening", () => server.close());
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Gives nothing as soon as the body is known to be too large. */
function read(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) resolve(undefined);
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
      else resolve(undefined);
    });
    request.on("end", () => resolve(Buffer.concat(chunks))).on("error", reject);
  });
}

function refusal(status: number, code: string, message: string): Reply {
  return [status, { id: null, ok: false, error: { code, message } }];
}

function send(response: ServerResponse, [status, value]: Reply): void {
  const body = JSON.stringify(value);
  response.writeHead(status, {
    "Content-Type": "application/json",
    "Content-Length": Buffer.byteLength(body),
    ...(status !== 200 && { Connection: "close" }), // or the rest of its body would have to be read
  });
  response.end(body);
}
