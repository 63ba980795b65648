import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "./Icon";

export interface Entry {
  label: string;
  detail?: string;
  /** Starts a group of entries. */
  heading?: string;
  /** One of several alternatives. */
  chosen?: boolean;
  /** A switch. */
  on?: boolean;
  pick: () => void;
}

interface Props {
  label: string;
  title?: string;
  class?: string;
  entries: Entry[];
  onOpen?: () => void;
  children: ComponentChildren;
}

/** A button with a menu, which opens above the nearest positioned ancestor. */
export function Menu({ label, title, entries, onOpen, children, ...rest }: Props) {
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);

  function toggle() {
    if (!open) onOpen?.();
    setOpen(!open);
  }

  function close() {
    setOpen(false);
    button.current?.focus();
  }

  function onFocusOut({ currentTarget, target, relatedTarget }: FocusEvent) {
    if ((currentTarget as Node).contains(relatedTarget as Node | null)) return;
    // An entry also loses the focus just before it is taken off a list that has changed.
    queueMicrotask(() => {
      if ((target as Node).isConnected) setOpen(false);
    });
  }

  return (
    <div class={`menu-holder ${rest.class ?? ""}`} onFocusOut={onFocusOut}>
      <button
        ref={button}
        class="flat"
        aria-label={label}
        title={title ?? label}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={toggle}
      >
        {children}
      </button>
      {open && <Entries label={label} entries={entries} close={close} />}
    </div>
  );
}

function Entries({
  label,
  entries,
  close,
}: Pick<Props, "label" | "entries"> & { close: () => void }) {
  const menu = useRef<HTMLDivElement>(null);
  const rows = () => [...(menu.current?.querySelectorAll("button") ?? [])];
  const first = Math.max(
    0,
    entries.findIndex(({ chosen }) => chosen),
  );
  useLayoutEffect(() => {
    if (!menu.current?.contains(document.activeElement)) rows()[first]?.focus();
  }, [entries.length]);

  function onKeyDown(event: KeyboardEvent) {
    const at = rows().indexOf(event.target as HTMLButtonElement);
    const moves: Partial<Record<string, number>> = {
      ArrowDown: (at + 1) % entries.length,
      ArrowUp: at - 1,
      Home: 0,
      End: -1,
    };
    const to = moves[event.key];
    if (event.key === "Escape") close();
    else if (to !== undefined) rows().at(to)?.focus();
    else return;
    event.preventDefault();
  }

  return (
    <div ref={menu} class="popup" role="menu" aria-label={label} tabIndex={0} onKeyDown={onKeyDown}>
      {entries.map(({ label, detail, heading, chosen, on, pick }) => (
        <>
          {heading && (
            <div class="heading quiet" role="presentation">
              {heading}
            </div>
          )}
          <button
            class="row"
            role={`menuitem${chosen !== undefined ? "radio" : on !== undefined ? "checkbox" : ""}`}
            aria-checked={chosen ?? on}
            tabIndex={-1}
            onClick={() => {
              close();
              pick();
            }}
          >
            <span class="tick">{(chosen ?? on) && <Icon name="check" />}</span>
            <span class="grow">
              {label} {detail && <small>{detail}</small>}
            </span>
          </button>
        </>
      ))}
    </div>
  );
}
