import { keepAccessOnlyTo } from "../access";
import { type Adapter, siteOf } from "../adapter";
import { adapterOf, type Pairing, saved } from "../saved";
import { sleep } from "../tab";
import type { Refused } from "../wire.generated";
import { readiness } from "./conversations";
import { newNonce, proofs } from "./proof";
import { Socket } from "./socket";
import { Turn } from "./turn";

const REDIAL_MS = 1000;
const REFUSED_MS = 15_000;
const HANDSHAKE_MS = 20_000;

const NOT_THE_BROKER = "What answered is not the Handrail that made this pairing. Pair again.";
const NO_ANSWER = "Handrail does not answer on this computer. Get a new pairing value from it.";

interface Target {
  pairing: Pairing;
  adapter: Adapter;
  isOffer: boolean;
}

async function target(): Promise<Target | undefined> {
  const offer = await saved.offer.get();
  const pairing = offer ?? (await saved.pairing.get());
  const adapter = pairing && (await adapterOf(pairing));
  return adapter && { pairing, adapter, isOffer: offer !== undefined };
}

/** The connection to the broker, which comes and goes: it is dialled for as long as it is paired. */
export class Link {
  private socket: Socket | undefined;
  private dialled: Target | undefined;
  private turns = Promise.resolve();
  private wake: () => void = () => undefined;

  constructor(private readonly onOtherVersion: () => void) {}

  async run(): Promise<never> {
    for (;;) {
      const woken = new Promise<void>((resolve) => (this.wake = resolve));
      this.dialled = await target();
      if (!this.dialled) {
        if ((await saved.status.get())?.state !== "refused") {
          await saved.status.set({ state: "unpaired" });
        }
        await woken;
        continue;
      }
      const refused = await this.dial(this.dialled);
      await Promise.race([woken, sleep(refused ? REFUSED_MS : REDIAL_MS)]);
    }
  }

  /** Starts over if the pairing or its adapter is no longer the one in use. */
  async reconsider(): Promise<void> {
    const essence = (of?: Target) => JSON.stringify([of?.pairing.id, of?.adapter]);
    if (essence(await target()) === essence(this.dialled)) return;
    this.socket?.close();
    this.wake();
  }

  idle(): Promise<void> {
    return this.turns;
  }

  private async dial(to: Target): Promise<boolean> {
    const socket = (this.socket = new Socket(to.pairing.port));
    const impatience = setTimeout(() => socket.close(), HANDSHAKE_MS);
    let refusal = await greet(socket, to).catch(() => refuse(NOT_THE_BROKER));
    clearTimeout(impatience);
    if (refusal === "welcome") refusal = await this.serve(socket, to.adapter);
    else if (to.isOffer) refusal ??= refuse(NO_ANSWER);
    socket.close();

    await saved.status.set(
      refusal ? { state: "refused", message: refusal.message } : { state: "waiting" },
    );
    if ((await saved.offer.get())?.id === to.pairing.id) await saved.offer.clear();
    if (refusal?.reason === "version") this.onOtherVersion();
    return refusal !== undefined;
  }

  private async serve(socket: Socket, adapter: Adapter): Promise<Refused | undefined> {
    let turn: Turn | undefined;
    const report = async () => {
      const obstacle = await readiness(adapter);
      socket.send({ type: "readiness", obstacle });
      if (open) await saved.status.set({ state: "connected", obstacle });
    };
    let open = true;
    try {
      for (let message; (message = await socket.next());) {
        if (message.type === "probe") void report();
        if (message.type === "cancel" && message.turn === turn?.ask.turn) turn.cancel();
        if (message.type === "ask") {
          const next = (turn = new Turn(adapter, message, socket.send));
          this.turns = this.turns.then(() => next.run());
        }
        if (message.type === "refused") {
          // Only here has the broker proved who it is, so only here can it end the pairing.
          if (message.reason === "unpaired") {
            await keepAccessOnlyTo();
            await saved.pairing.clear();
          }
          return message;
        }
      }
      return undefined;
    } finally {
      open = false;
      turn?.cancel();
    }
  }
}

function refuse(message: string): Refused {
  return { type: "refused", reason: "unknown", message };
}

async function greet(socket: Socket, to: Target): Promise<"welcome" | Refused | undefined> {
  if (!(await socket.opened)) return undefined;
  const nonce = newNonce();
  socket.send({ type: "hello", id: to.pairing.id, nonce });
  const challenge = await socket.next();
  if (challenge?.type !== "challenge") return challenge?.type === "refused" ? challenge : undefined;
  const expected = await proofs(to.pairing.secret, nonce, challenge.nonce);
  if (challenge.proof !== expected.broker) return refuse(NOT_THE_BROKER);

  const { version } = chrome.runtime.getManifest();
  socket.send({ type: "proof", proof: expected.connector, version, site: siteOf(to.adapter) });
  const verdict = await socket.next();
  if (verdict?.type !== "welcome") return verdict?.type === "refused" ? verdict : undefined;
  if (to.isOffer) {
    await saved.pairing.set({ ...to.pairing, secret: expected.key });
    await saved.conversations.clear();
    await saved.offer.clear();
  }
  return "welcome";
}
