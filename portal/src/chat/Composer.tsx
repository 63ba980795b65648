import { isComposing } from "@extension/webview/controls/keys";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { signedIn } from "../shell/session";
import { Icon } from "../ui/Icon";
import { Callout, messageOf } from "../ui/notices";

/** A keyboard on the screen has no Shift+Enter, and covers the chat when it opens. */
const TOUCH = matchMedia("(pointer: coarse)");

interface Props {
  /** Names the draft, which outlives a reload but not the tab. */
  place: string;
  placeholder: string;
  running: boolean;
  send: (text: string, readOnly: boolean) => Promise<void>;
  stop: () => Promise<unknown>;
}

export function Composer({ place, placeholder, running, send, stop }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  const readOnly = useRef<HTMLInputElement>(null);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const draft = `draft ${signedIn.use()?.id ?? ""} ${place}`;

  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.value = sessionStorage.getItem(draft) ?? "";
    setProblem("");
    if (!TOUCH.matches) box.current.focus();
  }, [draft]);

  async function attempt(work: () => Promise<unknown>) {
    if (busy) return;
    setBusy(true);
    setProblem("");
    await work().catch((error: unknown) => setProblem(messageOf(error)));
    setBusy(false);
  }

  function submit(event: Event) {
    event.preventDefault();
    const field = box.current;
    const text = field?.value ?? "";
    if (!field || !text.trim() || running) return;
    void attempt(async () => {
      await send(text, readOnly.current?.checked ?? false);
      sessionStorage.removeItem(draft);
      // What was typed while it was on its way stays.
      if (field.value.startsWith(text)) field.value = field.value.slice(text.length);
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && !event.shiftKey && !isComposing(event) && !TOUCH.matches)
      submit(event);
  }

  return (
    <form class="composer" onSubmit={submit}>
      {problem && <Callout tone="bad">{problem}</Callout>}
      <div class="box">
        <textarea
          ref={box}
          aria-label="Message"
          placeholder={placeholder}
          rows={2}
          onKeyDown={onKeyDown}
          onInput={({ currentTarget }) => sessionStorage.setItem(draft, currentTarget.value)}
        />
        <div class="row">
          <label class="check" title="The agent may only read and search">
            <input ref={readOnly} type="checkbox" />
            Read-only
          </label>
          <button
            type={running ? "button" : "submit"}
            class={running ? undefined : "primary"}
            aria-disabled={busy}
            onClick={running ? () => void attempt(stop) : undefined}
          >
            <Icon name={running ? "stop" : "send"} />
            {running ? "Stop" : "Send"}
          </button>
        </div>
      </div>
    </form>
  );
}
