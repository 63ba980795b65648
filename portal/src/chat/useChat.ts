import { AT_REST } from "@extension/atRest";
import type { ItemEvent } from "@extension/messages";
import type { Snapshot } from "@extension/protocol.generated";
import { applyEvent, type Shown, withEarlier } from "@extension/webview/chat/events";
import { useEffect, useState } from "preact/hooks";
import { api, urlOf } from "../api/client";
import { follow } from "../api/stream";
import { Cell } from "../ui/cell";

interface State extends Shown {
  chat?: string;
  link: "opening" | "open" | "lost" | "closed";
  cause: string;
}

const BLANK: State = {
  items: [],
  more: false,
  running: false,
  chatState: AT_REST,
  link: "opening",
  cause: "",
};

/** Without HTTP/2, a browser has six connections for all its tabs, so a hidden one gives its back. */
const hidden = new Cell(document.hidden);
document.addEventListener("visibilitychange", () => hidden.set(document.hidden));

export function useChat(org: string, chat: string | undefined) {
  const [state, setState] = useState(BLANK);
  const isHidden = hidden.use();
  const change = (how: (old: State) => Partial<State>) =>
    setState((old) => {
      const base = old.chat === chat ? old : { ...BLANK, chat };
      return { ...base, ...how(base) };
    });

  useEffect(() => {
    if (!chat || isHidden) return undefined;
    const stop = new AbortController();
    void follow(
      urlOf("GET /api/orgs/{org}/chats/{chat}/events", { org, chat }),
      {
        event: (name, data) =>
          change((old) => {
            if (name !== "snapshot") return applyEvent(old, data as ItemEvent);
            const { items, more, running } = data as Snapshot;
            return { items, more, running, link: "open" };
          }),
        lost: () => change(() => ({ link: "lost" })),
        closed: (cause) => change(() => ({ link: "closed", running: false, cause })),
      },
      stop.signal,
    );
    return () => stop.abort();
  }, [chat, isHidden]);

  async function showEarlier(before: number) {
    if (!chat) return;
    const page = (await api("GET /api/orgs/{org}/chats/{chat}/items", {
      org,
      chat,
      before,
    })) as Snapshot;
    setState((old) => (old.chat === chat ? withEarlier(old, page) : old));
  }

  return { ...(state.chat === chat ? state : BLANK), showEarlier };
}

export type Followed = ReturnType<typeof useChat>;
