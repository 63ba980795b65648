import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./buttons";
import { Callout, messageOf } from "./notices";

export interface Load<Value> {
  value?: Value;
  problem?: string;
  /** What was loaded before stays on show meanwhile. */
  reload: () => Promise<void>;
}

export function useLoad<Value>(read: () => Promise<Value>, inputs: unknown[] = []): Load<Value> {
  const [state, setState] = useState<Omit<Load<Value>, "reload">>({});
  const latest = useRef({ read, attempt: 0 }).current;
  latest.read = read;

  async function reload() {
    const attempt = ++latest.attempt;
    const outcome = await latest.read().then(
      (value) => ({ value }),
      (error: unknown) => ({ problem: messageOf(error) }),
    );
    if (attempt === latest.attempt) setState(outcome);
  }

  useLayoutEffect(() => void reload(), inputs); // useEffect would wait for a frame first
  return { ...state, reload };
}

export function Loaded<Value>(props: {
  of: Load<Value>;
  children: (value: Value) => ComponentChildren;
}) {
  const { value, problem, reload } = props.of;
  if (problem) {
    return (
      <Callout tone="bad">
        <span class="grow">{problem}</span>
        <Button does={reload}>Try again</Button>
      </Callout>
    );
  }
  return value === undefined ? <Loading /> : <>{props.children(value)}</>;
}

export function Loading() {
  return (
    <p class="loading quiet" aria-busy="true">
      Loading…
    </p>
  );
}
