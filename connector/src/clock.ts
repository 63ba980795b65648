// Runs among the page's own scripts, in the connector's tabs only. A browser gives a hidden tab no
// animation frames and as few as one timer a minute, and chat pages draw their replies with both.
// So while a turn lasts, each tick from the connector runs what is due. This holds no secret and
// tells the connector nothing.
import { TICK } from "./tick";

interface Waiting {
  due: number;
  run: () => void;
}

const INSTALLED = Symbol.for(TICK);

function install(): void {
  const setTimer = window.setTimeout.bind(window);
  const clearTimer = window.clearTimeout.bind(window);
  const requestFrame = window.requestAnimationFrame.bind(window);
  const cancelFrame = window.cancelAnimationFrame.bind(window);
  const timers = new Map<number | undefined, Waiting>();
  const frames = new Map<number, Waiting>();

  function setTimeout(handler: TimerHandler, delay?: number, ...rest: unknown[]): number {
    if (typeof handler !== "function") return setTimer(handler, delay);
    const run = () => {
      if (clearTimeout(id)) handler.apply(window, rest);
    };
    const id = setTimer(run, delay);
    timers.set(id, { due: performance.now() + (Number(delay) || 0), run });
    return id;
  }

  function clearTimeout(id?: number): boolean {
    clearTimer(id);
    return timers.delete(id);
  }

  function requestAnimationFrame(callback: FrameRequestCallback): number {
    const run = (time = performance.now()) => {
      if (cancelAnimationFrame(id)) callback(time);
    };
    const id = requestFrame(run);
    frames.set(id, { due: 0, run });
    return id;
  }

  function cancelAnimationFrame(id: number): boolean {
    cancelFrame(id);
    return frames.delete(id);
  }

  Object.assign(window, {
    [INSTALLED]: true,
    setTimeout,
    clearTimeout,
    clearInterval: clearTimeout, // either clears both kinds
    requestAnimationFrame,
    cancelAnimationFrame,
  });

  // Messages are not slowed down, and give each callback a task of its own, as it expects.
  const { port1, port2 } = new MessageChannel();
  const ready: Waiting[] = [];
  port1.onmessage = () => ready.shift()?.run();
  document.addEventListener(TICK, () => {
    if (!document.hidden) return;
    const now = performance.now();
    const overdue = [...timers.values()].filter(({ due }) => due <= now);
    for (const waiting of [...overdue.sort((a, b) => a.due - b.due), ...frames.values()]) {
      ready.push(waiting);
      port2.postMessage(null);
    }
  });
}

if (!(INSTALLED in window)) install();
