import { type FromBroker, type FromConnector, SOCKET_PATH } from "../wire.generated";

/** A WebSocket to this machine, read one message at a time. */
export class Socket {
  private readonly socket: WebSocket;
  private readonly inbox: ReadableStreamDefaultReader<string>;
  readonly opened: Promise<boolean>;

  constructor(port: number) {
    const socket = (this.socket = new WebSocket(`ws://127.0.0.1:${port}${SOCKET_PATH}`));
    this.inbox = new ReadableStream<string>({
      start(queue) {
        socket.addEventListener("message", ({ data }) => queue.enqueue(String(data)));
        socket.addEventListener("close", () => queue.close());
      },
    }).getReader();
    this.opened = new Promise((resolve) => {
      socket.addEventListener("open", () => resolve(true));
      socket.addEventListener("close", () => resolve(false));
    });
  }

  /** Undefined once it has closed. */
  async next(): Promise<FromBroker | undefined> {
    const { value } = await this.inbox.read();
    return value === undefined ? undefined : (JSON.parse(value) as FromBroker);
  }

  readonly send = (message: FromConnector): void => {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    // Half of an emoji at the end of a streaming reply would not be valid JSON to the broker.
    const whole = (_: string, value: unknown) =>
      typeof value === "string" ? value.toWellFormed() : value;
    this.socket.send(JSON.stringify(message, whole));
  };

  close(): void {
    this.socket.close();
  }
}
