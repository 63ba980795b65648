import { STATUS_WORDS } from "@extension/words";
import { useEffect, useState } from "preact/hooks";
import type { AgentPlace } from "../agents/AgentPage";
import { api } from "../api/client";
import type { ChatView } from "../api/generated";
import { navigate } from "../shell/router";
import { signedIn } from "../shell/session";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { Field } from "../ui/forms";
import { Icon } from "../ui/Icon";
import { Empty } from "../ui/layout";
import { useLoad } from "../ui/loading";
import { Callout } from "../ui/notices";
import { usePaged } from "../ui/paging";
import { Composer } from "./Composer";
import { History } from "./History";
import { Transcript } from "./Transcript";
import { type Followed, useChat } from "./useChat";
import { useSending } from "./useSending";

export function ChatPage({ at, agent, path, chat }: AgentPlace & { chat?: string }) {
  const { org } = at;
  const followed = useChat(org, chat);
  const { running, link } = followed;
  const send = useSending(org, agent.id, chat);
  const [browsing, browse] = useState(false); // on a narrow screen, the history or the chat
  const news = [chat, running, followed.items.findLast(({ type }) => type === "result")?.id];
  const history = usePaged(
    (offset) => api("GET /api/orgs/{org}/chats", { ...at, offset }),
    [...news, browsing],
  );
  const details = useLoad(
    async () => chat && api("GET /api/orgs/{org}/chats/{chat}", { org, chat }),
    news,
  );
  const shown = details.value && details.value.id === chat ? details.value : undefined;

  const [awaited, setAwaited] = useState<string>(); // the turn whose end is news
  useEffect(() => {
    if (running) setAwaited(followed.items.at(-1)?.task);
  }, [running]);

  const rename = ({ id, title }: ChatView) =>
    ask(
      "Rename the chat",
      {
        verb: "Rename",
        does: async (entries) => {
          await api("PATCH /api/orgs/{org}/chats/{chat}", {
            org,
            chat: id,
            body: { title: entries.text("title") },
          });
          await Promise.all([details.reload(), history.reload()]);
        },
      },
      <Field label="Title" name="title" initial={title} />,
    );

  async function remove({ id, title }: ChatView) {
    const does = () => api("DELETE /api/orgs/{org}/chats/{chat}", { org, chat: id });
    const warning = `“${title}” and the files sent in it are deleted for good.`;
    if (await ask("Delete the chat?", { verb: "Delete", danger: true, does }, warning))
      navigate(path);
  }

  return (
    <div class={browsing ? "chat browsing" : "chat"}>
      <History chats={history} path={path} leave={() => browse(false)} />
      <div class="conversation">
        <div class="chat-head row">
          <button class="fold" onClick={() => browse(true)}>
            <Icon name="clock" />
            History
          </button>
          <h2 class="grow clipped">{chat ? shown?.title || "Chat" : "New chat"}</h2>
          {shown && <Button icon="edit" label="Rename chat" does={() => rename(shown)} />}
          {shown && <Button icon="trash" label="Delete chat" does={() => remove(shown)} />}
        </div>
        {chat ? (
          <Transcript key={chat} {...followed} />
        ) : (
          <Empty icon="chat" title={`What can ${agent.name} do for you?`}>
            It works on the server, so you can close this page and come back for the answer.
          </Empty>
        )}
        <Standing {...followed} awaited={awaited} />
        {link !== "closed" && (
          <Composer
            place={[signedIn.value?.id, chat ?? agent.id].join()}
            placeholder={`Message ${agent.name}`}
            running={running}
            send={async (text, readOnly) => {
              const receipt = await send(text, readOnly);
              setAwaited(receipt.turn);
              if (!chat && location.pathname === path) navigate(`${path}/chats/${receipt.chat}`);
            }}
            stop={async () => chat && api("POST /api/orgs/{org}/chats/{chat}/stop", { org, chat })}
          />
        )}
      </div>
    </div>
  );
}

/** A screen reader is told once when a reply ends, and not of each token. */
function Standing({ items, link, cause, awaited }: Followed & { awaited?: string }) {
  const last = items.at(-1);
  const ended = last?.type === "result" && last.task === awaited;
  return (
    <div class="standing" role="status">
      {link === "lost" && <Callout tone="warning">The connection was lost. Reconnecting…</Callout>}
      {link === "closed" && <Callout tone="warning">{cause}</Callout>}
      {ended && <p class="unseen">Reply: {STATUS_WORDS[last.status]}</p>}
    </div>
  );
}
