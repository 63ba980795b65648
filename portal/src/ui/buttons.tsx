import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { Icon, type IconName } from "./Icon";
import { complain } from "./notices";

const COPIED_MILLISECONDS = 1500;

interface Props {
  /** It cannot be pressed again until this has ended. A failure is shown. */
  does: () => unknown;
  look?: "primary" | "danger" | "flat";
  icon?: IconName;
  /** For screen readers, where the words alone do not say which thing it acts on. */
  label?: string;
  children?: ComponentChildren;
}

export function Button({ does, look, icon, label, children }: Props) {
  const [busy, setBusy] = useState(false);

  async function press() {
    if (busy) return;
    setBusy(true);
    try {
      await does();
    } catch (error) {
      complain(error);
    }
    setBusy(false);
    requestAnimationFrame(keepFocusInPage);
  }

  // Not `disabled`, which would take the focus away.
  return (
    <button
      type="button"
      class={children ? look : `${look ?? "flat"} square`}
      aria-label={label}
      title={children ? undefined : label}
      aria-disabled={busy}
      onClick={() => void press()}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** A button that has removed its own row would leave the keyboard at the top of the side bar. */
function keepFocusInPage() {
  if (document.activeElement !== document.body) return;
  document.querySelector("main")?.focus({ preventScroll: true });
}

export function EditAndDelete(props: { name: string; edit: () => unknown; remove: () => unknown }) {
  return (
    <>
      <Button icon="edit" label={`Edit ${props.name}`} does={props.edit} />
      <Button icon="trash" label={`Delete ${props.name}`} does={props.remove} />
    </>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);

  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MILLISECONDS);
  }

  if (!isSecureContext) return null; // browsers copy only over HTTPS and on loopback
  return <Button icon={copied ? "check" : "copy"} label={copied ? "Copied" : label} does={copy} />;
}

/** A key, a link or a command, to be taken elsewhere. */
export function Copyable({ name, text }: { name: string; text: string }) {
  return (
    <div class="copyable" role="group" aria-label={name}>
      <code class="grow">{text}</code>
      <CopyButton text={text} label={`Copy ${name}`} />
    </div>
  );
}

export function Switch(props: {
  label: string;
  hint: ComponentChildren;
  on: boolean;
  disabled?: boolean;
  turn: (on: boolean) => Promise<unknown>;
}) {
  const id = useId();
  return (
    <div class="setting">
      <div class="grow">
        <label for={id}>{props.label}</label>
        <p class="hint" id={`${id}-hint`}>
          {props.hint}
        </p>
      </div>
      <button
        id={id}
        type="button"
        class="switch"
        role="switch"
        aria-checked={props.on}
        aria-describedby={`${id}-hint`}
        disabled={props.disabled}
        onClick={() => void props.turn(!props.on).catch(complain)}
      />
    </div>
  );
}
