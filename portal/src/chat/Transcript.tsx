import { byTask } from "@extension/webview/chat/grouping";
import { useFollowing } from "@extension/webview/chat/useFollowing";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../ui/buttons";
import { Icon } from "../ui/Icon";
import { Loading } from "../ui/loading";
import { Turn } from "./Turn";
import type { Followed } from "./useChat";

export function Transcript({ items, more, running, link, showEarlier }: Followed) {
  const { scroller, following, onScroll, jump } = useFollowing();
  const [first] = items;
  const turns = byTask(items);
  const fromEnd = useRef<number>(null);

  useLayoutEffect(jump, [turns.at(-1)?.task]);
  useLayoutEffect(() => {
    const view = scroller.current;
    if (view && fromEnd.current !== null) view.scrollTop = view.scrollHeight - fromEnd.current;
    fromEnd.current = null;
  }, [first?.id]);

  function earlier(before: number) {
    const view = scroller.current;
    fromEnd.current = view && view.scrollHeight - view.scrollTop;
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
