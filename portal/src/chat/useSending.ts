import { useRef } from "preact/hooks";
import { api, Refusal } from "../api/client";
import type { TurnReceipt } from "../api/generated";

interface Attempt {
  what: string;
  command_id: string;
  chat?: string;
}

/**
 * If no chat is open, the message begins one.
 * When an answer is lost and the user sends the same again, the agent gets it once.
 */
export function useSending(org: string, agent: string, open: string | undefined) {
  const unanswered = useRef<Attempt>(null);

  return async function send(text: string, read_only: boolean): Promise<TurnReceipt> {
    const what = JSON.stringify([open, text, read_only]);
    if (unanswered.current?.what !== what) {
      // `randomUUID` is missing without HTTPS.
      const command_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
      unanswered.current = { what, command_id, chat: open };
    }
    const attempt = unanswered.current;
    attempt.chat ??= (await api("POST /api/orgs/{org}/chats", { org, body: { agent } })).id;
    const { chat, command_id } = attempt;
    try {
      const receipt = await api("POST /api/orgs/{org}/chats/{chat}/messages", {
        org,
        chat,
        body: { command_id, text, read_only },
      });
      unanswered.current = null;
      return receipt;
    } catch (error) {
      if (error instanceof Refusal && error.status < 500) {
        unanswered.current = null;
        if (!open) await api("DELETE /api/orgs/{org}/chats/{chat}", { org, chat });
      }
      throw error;
    }
  };
}
