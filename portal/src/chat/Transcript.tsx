import { byTask } from "@extension/webview/chat/grouping";
import { useFollowing } from "@extension/webview/chat/useFollowing";
import { useLayoutEffect } from "preact/hooks";
import { Button } from "../ui/buttons";
import { Icon } from "../ui/Icon";
import { Loading } from "../ui/loading";
import { Turn } from "./Turn";
import type { Followed } from "./useChat";

export function Transcript({ items, more, running, link, showEarlier }: Followed) {
  const [first] = items;
  const { scroller, following, onScroll, jump, keepPlace } = useFollowing(first?.id);
  const turns = byTask(items);

  useLayoutEffect(jump, [turns.at(-1)?.task]);

  function earlier(before: number) {
    keepPlace();
    return showEarlier(before);
  }

  return (
    <div class="transcript">
      <section
        class="scroller"
        aria-label="Messages"
        tabIndex={0}
        ref={scroller}
        onScroll={onScroll}
      >
        {link === "opening" && <Loading />}
        {first && more && (
          <div class="actions">
            <Button does={() => earlier(first.id)}>Show earlier</Button>
          </div>
        )}
        {turns.map((turn, index) => (
          <Turn key={turn.task} items={turn.items} live={running && index === turns.length - 1} />
        ))}
        {running && <p class="working quiet">Working…</p>}
      </section>
      {!following && (
        <button class="jump" onClick={jump}>
          <Icon name="down" />
          Jump to latest
        </button>
      )}
    </div>
  );
}
