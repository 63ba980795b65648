import { useEffect, useRef, useState } from "preact/hooks";
import type { FollowUp } from "../../protocol.generated";
import { Icon, IconButton } from "../controls/Icon";
import { isComposing } from "../controls/keys";
import { tell } from "../host";
import { isObserving, type State } from "../state";
import { AccessMenu } from "./Access";
import { AddMenu } from "./AddMenu";
import { AgentButton, hostedAgent } from "./AgentButton";
import { Chips } from "./Chips";
import { Gauge } from "./Gauge";
import { MentionList, useMentions } from "./Mentions";
import { EffortMenu, ModelMenu } from "./ModelMenu";
import { NextTask } from "./NextTask";
import { onDrop, onPaste } from "./pasting";
import { ProfileMenu } from "./ProfileMenu";
import { PromptList, usePrompts } from "./Prompts";
import { useDraft } from "./useDraft";

export function Composer(state: State) {
  const { running, setup, models, chips, preview } = state;
  const box = useRef<HTMLTextAreaElement>(null);
  const draft = useDraft(box);
  const mentions = useMentions(draft);
  const prompts = usePrompts(draft);
  const suggestions = prompts.options.length ? prompts : mentions;
  const [refused, setRefused] = useState(false);
  const missing = whatIsMissing(state, draft.text);
  const controls = running && !isObserving(state);
  const isLocal = !hostedAgent(state);
  const explains = missing && (refused || (isLocal && setup?.model === ""));

  useEffect(() => setRefused(false), [missing]);
  useEffect(() => {
    if (!preview && document.hasFocus()) box.current?.focus();
  }, [preview]);

  function send(followUp: FollowUp["mode"] = "queue") {
    // The box itself is asked, since a key can come before the drawing that follows the last one.
    const lacks = whatIsMissing(state, box.current?.value ?? "");
    setRefused(!!lacks);
    if (!lacks) draft.send(running ? followUp : undefined);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event) || suggestions.onKeyDown(event)) return;
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation(); // the editor has uses of its own for Ctrl+Enter
    send(event.ctrlKey || event.metaKey ? "steer" : "queue");
  }

  function act(action: () => void) {
    action();
    box.current?.focus(); // the button is about to go
  }

  return (
    // Nothing may change under a review, which would then no longer show what is sent.
    <div
      class="composer"
      inert={preview !== null}
      onDragOver={(event) => event.preventDefault()}
      onDrop={onDrop}
    >
      <MentionList {...mentions} />
      <PromptList {...prompts} />
      <Chips chips={chips} setup={setup} activeFile={state.activeFile} />
      {setup && <NextTask setup={setup} />}
      <textarea
        ref={box}
        aria-label="Message"
        aria-autocomplete="list"
        {...suggestions.attributes}
        placeholder={invitation(state)}
        onInput={draft.onInput}
        onSelectionChange={draft.onCaret}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        onBlur={suggestions.dismiss}
      />
      {running && !missing && (
        <div class="actions">
          {canSteer(state) && (
            <button
              title="Joins the task at its next step (Ctrl+Enter or Cmd+Enter)"
              onClick={() => act(() => send("steer"))}
            >
              Steer
            </button>
          )}
          <button
            class="primary"
            title="Waits until the task is done (Enter)"
            onClick={() => act(send)}
          >
            Queue
          </button>
        </div>
      )}
      <div class="toolbar">
        <AddMenu setup={setup} onMention={mentions.start} />
        <div class="choices">
          {setup && <AccessMenu access={setup.access} />}
          <AgentButton {...state} />
          {setup && isLocal && <ModelMenu setup={setup} models={models} />}
          {setup && isLocal && <EffortMenu setup={setup} models={models} />}
          {setup && <ProfileMenu setup={setup} />}
        </div>
        <Gauge {...state} />
        {controls && (
          <IconButton
            icon="pause"
            label="Pause"
            onClick={() => act(() => tell({ type: "pause" }))}
          />
        )}
        {controls ? (
          <button
            key="stop"
            class="square"
            aria-label="Stop"
            title="Stop"
            onClick={() => act(() => tell({ type: "stop" }))}
          >
            <Icon name="stop" />
          </button>
        ) : (
          <button
            key="send"
            class="primary square"
            aria-label="Send"
            title={missing || "Send (Enter)"}
            aria-disabled={!!missing || draft.sending}
            onClick={() => act(send)}
          >
            <Icon name="send" />
          </button>
        )}
      </div>
      <p class="missing" aria-live="polite">
        {explains && missing}
      </p>
    </div>
  );
}

function invitation(state: State): string {
  if (state.chat === undefined) return "Start a chat";
  if (isObserving(state)) return "Take control to send";
  if (!state.running) return "Ask for a follow-up";
  return canSteer(state) ? "Queue a follow-up, or steer the task" : "Queue a follow-up";
}

/** A workflow gets one request for each message. */
function canSteer(state: State): boolean {
  return !hostedAgent(state)?.isWorkflow;
}

function whatIsMissing(state: State, text: string): string {
  const { setup, chips } = state;
  if (isObserving(state)) return "You are watching this task. Take control to send.";
  if (setup?.model === "" && !hostedAgent(state)) return "Choose a model, or set one up, to send.";
  return text.trim() || chips.length ? "" : "Type a message to send.";
}
