// Fields that change the draft as you type, and follow it when a step is undone.

import { useRef } from "preact/hooks";
import { Check, type Choices, useLabelled } from "../ui/forms";

export interface Bound<Value> {
  label: string;
  hint?: string;
  placeholder?: string;
  value: Value;
  /** Without it, the field can only be read. */
  set?: (value: Value) => void;
}

function useBound({ label, hint }: { label: string; hint?: string }) {
  const { control, around } = useLabelled({ label, hint, name: label });
  return { around, control: { ...control, required: false, autocomplete: "off" } };
}

export function Line(props: Bound<string> & { code?: boolean; onLeave?: () => void }) {
  const { control, around } = useBound(props);
  return around(
    <input
      {...control}
      class={props.code ? "mono" : undefined}
      spellcheck={!props.code}
      placeholder={props.placeholder}
      value={props.value}
      readOnly={!props.set}
      onInput={({ currentTarget }) => props.set?.(currentTarget.value)}
      onBlur={props.onLeave}
      onKeyDown={({ key, isComposing }) => key === "Enter" && !isComposing && props.onLeave?.()}
    />,
  );
}

export function Whole({ value, set, ...props }: Bound<number>) {
  const typed = set && ((text: string) => set(Number(text.replace(/\D/g, ""))));
  return <Line {...props} value={value ? String(value) : ""} set={typed} />;
}

export function Lines(props: Bound<string> & { code?: boolean }) {
  const { control, around } = useBound(props);
  return around(
    <textarea
      {...control}
      class={props.code ? "mono" : undefined}
      spellcheck={!props.code}
      rows={3}
      placeholder={props.placeholder}
      value={props.value}
      readOnly={!props.set}
      onInput={({ currentTarget }) => props.set?.(currentTarget.value)}
    />,
  );
}

/** What is being typed stays as it is for as long as it means the value. */
export function Headers(props: Bound<Record<string, string>>) {
  const typed = useRef("");
  const textOf = (headers: object) =>
    Object.entries(headers)
      .map((pair) => pair.join(": "))
      .join("\n");
  const parse = (text: string) =>
    Object.fromEntries(
      text
        .split("\n")
        .filter((line) => line.trim())
        .map((line) => {
          const [name = "", ...value] = line.split(":");
          return [name.trim(), value.join(":").trim()];
        }),
    );
  if (textOf(parse(typed.current)) !== textOf(props.value)) typed.current = textOf(props.value);
  const set = props.set && ((text: string) => props.set?.(parse((typed.current = text))));
  return <Lines {...props} code value={typed.current} set={set} />;
}

/** A value that is not among the choices is shown too, or the form would tell a lie. */
export function Choice(props: Bound<string> & { choices: Choices }) {
  const { control, around } = useBound(props);
  const isListed = props.choices.some(([value]) => value === props.value);
  return around(
    <select
      {...control}
      value={props.value}
      disabled={!props.set}
      onChange={({ currentTarget }) => props.set?.(currentTarget.value)}
    >
      {!isListed && <option value={props.value}>{props.value}</option>}
      {props.choices.map(([value, words]) => (
        <option value={value}>{words}</option>
      ))}
    </select>,
  );
}

export function Tick({ label, hint, value, set }: Bound<boolean>) {
  return (
    <Check
      label={label}
      hint={hint}
      checked={value}
      disabled={!set}
      onChange={({ currentTarget }) => set?.(currentTarget.checked)}
    />
  );
}
