// Modal dialogs. The browser keeps the focus inside one, and gives it back afterwards.

import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Cell } from "./cell";
import { type Entries, Form } from "./forms";

interface Opened {
  title: string;
  body: (close: () => void) => ComponentChildren;
  closed: () => void;
}

interface Action<Result> {
  verb: string;
  danger?: boolean;
  does: (entries: Entries) => Promise<Result>;
}

const opened = new Cell<Opened[]>([]);

function open(title: string, body: Opened["body"]): Promise<void> {
  return new Promise((closed) => opened.set([...opened.value, { title, body, closed }]));
}

/**
 * A form or a confirmation. If what it does fails, it stays open and shows the cause.
 * Resolves once it has closed: to null if nothing was done. Closing it does not take back
 * what is under way, so that is waited for.
 */
export async function ask<Result>(
  title: string,
  action: Action<Result>,
  content: ComponentChildren,
): Promise<{ result: Result } | null> {
  let done = Promise.resolve<{ result: Result } | null>(null);
  await open(title, (close) => (
    <Form
      {...action}
      does={async (entries) => {
        const doing = action.does(entries).then((result) => ({ result }));
        done = doing.catch(() => null);
        await doing;
        close();
      }}
      others={
        <button type="button" onClick={close}>
          Cancel
        </button>
      }
    >
      {typeof content === "string" ? <p>{content}</p> : content}
    </Form>
  ));
  return done;
}

export function confirmRemoval(
  verb: string,
  name: string,
  consequence: string,
  does: () => Promise<unknown>,
) {
  return ask(`${verb} ${name}?`, { verb, danger: true, does }, consequence);
}

export function inform(title: string, content: ComponentChildren): Promise<void> {
  return open(title, (close) => (
    <div class="stack">
      {content}
      <div class="actions">
        <button class="primary" onClick={close}>
          Done
        </button>
      </div>
    </div>
  ));
}

export function cancelDialogs(): void {
  opened.value.forEach(({ closed }) => closed());
  opened.set([]);
}

export function Dialogs() {
  return (
    <>
      {opened.use().map((entry) => (
        <Dialog key={entry} entry={entry} />
      ))}
    </>
  );
}

function Dialog({ entry }: { entry: Opened }) {
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => element.current?.showModal(), []);

  function close() {
    element.current?.close();
    opened.set(opened.value.filter((other) => other !== entry));
    entry.closed();
  }

  return (
    <dialog ref={element} aria-labelledby={id} onClose={close}>
      <h2 id={id}>{entry.title}</h2>
      {entry.body(close)}
    </dialog>
  );
}
