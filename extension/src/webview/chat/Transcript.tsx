import { useLayoutEffect } from "preact/hooks";
import { useNow } from "../controls/useNow";
import { tell } from "../host";
import { isObserving, type State } from "../state";
import { duration } from "../../words";
import { byTask } from "./grouping";
import { OwningChat } from "./Steps";
import { Turn } from "./Turn";
import { useFollowing } from "./useFollowing";

export function Transcript(state: State) {
  const { chat = "", items, more, running, setup, chatState } = state;
  const [first] = items;
  const { scroller, following, onScroll, jump, keepPlace } = useFollowing(first?.id);
  const turns = byTask(items);
  const prompt = turns.at(-1)?.items.find((item) => item.type === "prompt");
  const waiting = items.some((item) => "state" in item && item.state === "open");
  // Every undo and redo leaves a notice, whichever client asked for it.
  const revision = items.findLast((item) => item.type === "notice")?.id ?? 0;
  const model = prompt && prompt.model !== setup?.model ? ` on ${prompt.model}` : "";

  useLayoutEffect(jump, [prompt?.id]);

  function showEarlier(before: number) {
    keepPlace();
    tell({ type: "earlier", before });
  }

  return (
    <OwningChat value={chat}>
      <section class="scroller" aria-label="Chat" tabIndex={0} ref={scroller} onScroll={onScroll}>
        {first && more && (
          <button class="earlier" onClick={() => showEarlier(first.id)}>
            Show Earlier
          </button>
        )}
        {turns.map((turn, index) => {
          const isLast = index === turns.length - 1;
          return (
            <Turn
              key={turn.task}
              items={turn.items}
              live={running && isLast}
              observing={isLast && isObserving(state)}
              isLast={isLast}
              revision={revision}
            />
          );
        })}
        {running && !waiting && (
          <Working
            since={prompt?.at}
            doing={chatState.is_pausing ? "Pausing after this step…" : `Working${model}…`}
          />
        )}
      </section>
      {!following && (
        <button class="jump" onClick={jump}>
          Jump to Latest
        </button>
      )}
    </OwningChat>
  );
}

function Working({ since, doing }: { since: number | undefined; doing: string }) {
  const now = useNow(1);
  return (
    <p class="working quiet">
      <span class="dot running" /> {doing}{" "}
      {since !== undefined && <span role="timer">{duration(now - since)}</span>}
    </p>
  );
}
