// What the page asks for to keep a task under control.

import type { Handlers } from "../../messages";
import type { Engine } from "../engine";
import type { Editing } from "../parts";
import { answerApproval } from "../workflows/answering";
import { askForCap } from "./caps";
import { decideFact } from "./facts";
import type { Pieces } from "./pieces";

export function controlHandlers(engine: Engine, editing: Editing, pieces: Pieces) {
  const { view, actions, feed, draft, chat, choices, subagents, worktree } = pieces;
  const onTask = (action: (chat: string) => Promise<unknown>) =>
    actions.inTurn(async () => {
      // Without a connection, no task or approval of this window is open.
      if (engine.connected && feed.chat !== undefined) await action(feed.chat);
    });
  const onChat = (action: (chat: string) => Promise<unknown>) =>
    actions.inTurn(async () => {
      await chat.reconnect();
      await action(feed.requireChat());
    });
  /** For a button that its own effect removes, which would leave the keyboard nowhere. */
  const thenFocus = (done: Promise<void>) => {
    view.post({ type: "focus" });
    return done;
  };
  const orKeep = (text: string | undefined, sending: Promise<unknown>) =>
    sending.catch(async (error: unknown) => {
      if (text?.trim()) await draft.keep(text, []);
      throw error;
    });
  const empty = { prompt: "", attachments: [] };

  return {
    resume: () => thenFocus(onChat(() => chat.send({ ...empty, goesOn: "resume" }))),
    raiseCap: ({ cap, suggested }) =>
      actions.atOnce(async () => {
        const paused = feed.chat;
        const typed = await askForCap(cap, suggested);
        if (typed === undefined) return;
        if (cap !== "task") await engine.mutate("caps/save", { caps: { [cap]: typed } });
        const maxCost = cap === "task" ? Number(typed) : undefined;
        await thenFocus(
          onChat(async (shown) => {
            if (shown === paused) await chat.send({ ...empty, goesOn: "resume", maxCost });
          }),
        );
      }),
    approvePlan: () =>
      thenFocus(
        onChat(async () => {
          await choices.leaveReadOnly();
          await chat.send({ ...empty, goesOn: "approve_plan" });
        }),
      ),
    pause: () => onTask((chat) => engine.mutate("task/pause", { chat })),
    stop: () => onTask((chat) => engine.mutate("task/stop", { chat })),
    takeControl: () => thenFocus(onChat((chat) => engine.mutate("control/take", { chat }))),
    async answer({ id, digest, approve, always }) {
      const outcome = { counts: false };
      await onTask(async (chat) => {
        const item = await feed.item(id, "approval");
        outcome.counts = await answerApproval(engine, chat, item, { digest, approve, always });
      });
      if (!outcome.counts) view.post({ type: "unanswered", id });
    },
    answerQuestion: ({ id, answer }) =>
      thenFocus(
        onTask((chat) => orKeep(answer, engine.mutate("question/answer", { chat, id, answer }))),
      ),
    decideFact: ({ fact, action }) => actions.atOnce(() => decideFact(engine, fact, action)),

    editFollowUp: ({ id, text, mode }) =>
      onChat((chat) => orKeep(text, engine.mutate("followup/edit", { chat, id, text, mode }))),
    typedAside: ({ chat, field, text }) => chat === feed.chat && draft.typeAside(field, text),
    keepWords: ({ chat, text }) => chat === feed.chat && draft.keep(text, []),
    removeFollowUp: ({ id }) =>
      thenFocus(onChat((chat) => engine.mutate("followup/remove", { chat, id }))),
    sendFollowUp: ({ id }) =>
      thenFocus(onChat((chat) => engine.mutate("followup/send", { chat, id }))),

    inWorktree: ({ on }) => actions.inTurn(() => choices.useWorktree(on)),
    readWorktree: () => actions.quietly(() => worktree.show()),
    worktree: ({ act }) => actions.atOnce(() => worktree.act(act)),

    compact: () => onChat((chat) => engine.mutate("chat/compact", { chat })),
    resetMemory: () => onChat((chat) => engine.mutate("chat/reset", { chat })),

    openSubagent: ({ card, chat }) => actions.atOnce(() => subagents.open(card, feed.within(chat))),
    closeSubagent: ({ card }) => subagents.close(card),
    openEvidence: ({ chat, id }) =>
      actions.atOnce(() => editing.showEvidence(feed.within(chat), id)),
  } satisfies Partial<Handlers>;
}
