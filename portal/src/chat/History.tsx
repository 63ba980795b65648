import { age, STATUS_WORDS } from "@extension/words";
import type { ChatView } from "../api/generated";
import { Icon } from "../ui/Icon";
import { NavLink } from "../ui/layout";
import { Loaded } from "../ui/loading";
import { More, type Paged } from "../ui/paging";

const ORIGINS = { portal: "", editor: "Editor", routine: "Routine", workflow: "Workflow" };

export function History(props: { chats: Paged<ChatView>; path: string; leave: () => void }) {
  const { chats, path, leave } = props;
  return (
    <nav class="history" aria-label="Chats">
      <div class="row" onClick={leave}>
        <button class="fold">Back</button>
        <a class="button grow" href={path}>
          <Icon name="add" />
          New chat
        </a>
      </div>
      <Loaded of={chats}>
        {({ items }) =>
          items.length ? (
            <ul onClick={leave}>
              {items.map((chat) => (
                <li key={chat.id}>
                  <NavLink to={`${path}/chats/${chat.id}`}>
                    <div class="clipped">{chat.title || "Untitled"}</div>
                    <div class="hint">{about(chat)}</div>
                  </NavLink>
                </li>
              ))}
            </ul>
          ) : (
            <p class="hint">
              Your chats with this agent are kept here, also those from your editor and your
              routines.
            </p>
          )
        }
      </Loaded>
      <More of={chats} />
    </nav>
  );
}

function about({ origin, status, updated }: ChatView): string {
  const standing = status === "done" || status === "new" ? "" : STATUS_WORDS[status];
  const when = age((Date.now() - Date.parse(updated)) / 1000);
  return [ORIGINS[origin], standing, when].filter(Boolean).join(" · ");
}
