// The messages that wait for the task at work.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FollowUp } from "../../protocol.generated";
import { count } from "../../words";
import { IconButton } from "../controls/Icon";
import { isComposing } from "../controls/keys";
import { useKeptWords } from "../controls/useKeptWords";
import { tell } from "../host";
import { isObserving, type State } from "../state";
import { accessName } from "./Access";

export function FollowUps(state: State) {
  const { follow_ups } = state.chatState;
  if (!follow_ups.length) return null;
  return (
    <section class="dock" aria-label="Waiting to be sent">
      <ul class="bounded follow-ups" aria-label="Follow-ups" tabIndex={0}>
        {follow_ups.map((followUp) => (
          <Row key={followUp.id} {...followUp} state={state} />
        ))}
      </ul>
    </section>
  );
}

function Row({ id, text, mode, attachments, access, state }: FollowUp & { state: State }) {
  const { chat = "", running, setup } = state;
  const fixed = isObserving(state);
  const [editing, setEditing] = useState(false);
  const row = useRef<HTMLLIElement>(null);
  const isSteer = mode === "steer";
  const when = !running ? "Not sent" : isSteer ? "At the next step" : "After this task";
  // It keeps the access that it was sent with, unless it joins the task at work.
  const hasOwnAccess = access && access !== setup?.access && !(running && isSteer);
  const name = text.slice(0, 40);

  function endEditing(edited: string) {
    if (edited !== text) tell({ type: "editFollowUp", id, text: edited });
    setEditing(false);
    setTimeout(() => row.current?.querySelector("button")?.focus());
  }

  return (
    <li ref={row}>
      {editing && !fixed ? (
        <Editor chat={chat} text={text} onEnd={endEditing} />
      ) : (
        <>
          <p class="clamped" title={text}>
            {text}
          </p>
          <div class="tools">
            <small class="grow quiet">
              {when}
              {hasOwnAccess && ` · ${accessName(access)}`}
              {attachments > 0 && ` · ${count(attachments, "attachment")}`}
            </small>
            {!fixed && (
              <>
                <button
                  class="flat link"
                  onClick={() =>
                    running
                      ? tell({ type: "editFollowUp", id, mode: isSteer ? "queue" : "steer" })
                      : tell({ type: "sendFollowUp", id })
                  }
                >
                  {!running ? "Send Now" : isSteer ? "Queue Instead" : "Steer Instead"}
                </button>
                <IconButton icon="edit" label={`Edit ${name}`} onClick={() => setEditing(true)} />
                <IconButton
                  icon="trash"
                  label={`Remove ${name}`}
                  onClick={() => tell({ type: "removeFollowUp", id })}
                />
              </>
            )}
          </div>
        </>
      )}
    </li>
  );
}

function Editor(props: { chat: string; text: string; onEnd: (text: string) => void }) {
  const { chat, text } = props;
  const box = useRef<HTMLTextAreaElement>(null);
  const [edited, setEdited] = useState(text);
  useLayoutEffect(() => box.current?.focus(), []);
  const keep = useKeptWords(chat);

  function onInput(typed: string) {
    setEdited(typed);
    keep(typed === text ? "" : typed);
  }

  function onEnd(ending: string) {
    keep("");
    props.onEnd(ending);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event)) return;
    if (event.key === "Escape") onEnd(text);
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    onEnd(box.current?.value ?? edited);
  }

  return (
    <>
      <textarea
        ref={box}
        aria-label="Follow-up"
        value={edited}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="actions">
        <button class="primary" onClick={() => onEnd(edited)}>
          Save
        </button>
        <button onClick={() => onEnd(text)}>Cancel</button>
      </div>
    </>
  );
}
