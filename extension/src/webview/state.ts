// What the page shows, as a function of the host's messages.

import { AT_REST } from "../atRest";
import type { HostState, ToWebview } from "../messages";
import { applyEvent, type Shown, withEarlier } from "./chat/events";

export interface State extends HostState, Shown {
  /** Whether the host has said what to show. */
  loaded: boolean;
  chat: string | undefined;
  client: string;
}

export const INITIAL: State = {
  loaded: false,
  chat: undefined,
  items: [],
  more: false,
  running: false,
  chatState: AT_REST,
  client: "",
  latest: null,
  worktree: null,
  problem: null,
  trusted: true,
  setup: null,
  models: null,
  activeFile: "",
  chips: [],
  chats: null,
  preview: null,
  reversed: null,
};

export function isObserving({ running, chatState, client }: State): boolean {
  return running && chatState.controller?.client !== client;
}

export function reduce(state: State, message: ToWebview): State {
  if (message.type === "state") return { ...state, ...message.state };
  if (message.type === "events") return message.events.reduce(applyEvent, state);
  if (message.type === "disconnected") return { ...state, loaded: true, running: false };
  if (message.type === "snapshot") {
    const { chat, client, snapshot } = message;
    const { items, more, running, state: chatState } = snapshot;
    return { ...state, loaded: true, chat, client, items, more, running, chatState };
  }
  if (message.type === "earlier") return withEarlier(state, message.snapshot);
  return state;
}
