// The browser holds what is typed, and checks what it can. The server's refusal shows in the form.

import type { ComponentChildren, ComponentProps } from "preact";
import { useId, useState } from "preact/hooks";
import { Callout, messageOf } from "./notices";

export class Entries {
  private readonly data: FormData;

  constructor(readonly form: HTMLFormElement) {
    this.data = new FormData(form);
  }

  /** As typed: for passwords and long texts. */
  exact(name: string): string {
    const value = this.data.get(name);
    return typeof value === "string" ? value : "";
  }

  text(name: string): string {
    return this.exact(name).trim();
  }

  number(name: string): number | null {
    return this.text(name) ? Number(this.text(name)) : null;
  }

  /** Of fields that repeat, two to an entry. */
  pairs(key: string, value: string): Record<string, string> {
    const all = (name: string) => this.data.getAll(name).filter((one) => typeof one === "string");
    const values = all(value);
    return Object.fromEntries(all(key).map((one, index) => [one.trim(), values[index] ?? ""]));
  }

  checked(name: string): boolean {
    return this.data.has(name);
  }
}

export interface FormProps {
  verb: string;
  does: (entries: Entries) => unknown;
  danger?: boolean;
  /** Buttons beside the one that submits. */
  others?: ComponentChildren;
  children?: ComponentChildren;
}

export function Form({ verb, does, danger, others, children }: FormProps) {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");

  async function submit(form: HTMLFormElement) {
    if (busy) return;
    setBusy(true);
    setProblem("");
    try {
      await does(new Entries(form));
    } catch (error) {
      setProblem(messageOf(error));
    }
    setBusy(false);
  }

  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
    >
      {children}
      {problem && <Callout tone="bad">{problem}</Callout>}
      <div class="actions">
        {others}
        <button class={danger ? "danger solid" : "primary"} aria-disabled={busy}>
          {verb}
        </button>
      </div>
    </form>
  );
}

interface Labelled {
  label: string;
  name: string;
  hint?: ComponentChildren;
  optional?: boolean;
  initial?: string | number | null;
}

export function useLabelled({ label, name, hint, optional }: Labelled) {
  const id = useId();
  const described = hint ? `${id}-hint` : undefined;
  return {
    control: { id, name, required: !optional, "aria-describedby": described },
    around: (control: ComponentChildren) => (
      <div class="field">
        <div class="row">
          <label for={id}>{label}</label>
          {optional && <span class="hint">optional</span>}
        </div>
        {control}
        {hint && (
          <p class="hint" id={described}>
            {hint}
          </p>
        )}
      </div>
    ),
  };
}

type InputProps = Pick<
  ComponentProps<"input">,
  "autocomplete" | "autofocus" | "placeholder" | "minLength" | "pattern" | "min" | "step" | "class"
> & {
  type?: "text" | "email" | "password" | "url" | "number";
  /** Offered as the user types. */
  suggestions?: string[];
};

export function Field(props: Labelled & InputProps) {
  const { label, name, hint, optional, initial, suggestions, type = "text", ...input } = props;
  const { control, around } = useLabelled({ label, name, hint, optional });
  const list = suggestions && `${control.id}-list`;
  return around(
    <>
      <input
        autocomplete="off"
        {...({ ...control, ...input, type, list } as ComponentProps<"input">)}
        defaultValue={initial ?? ""}
      />
      {list && (
        <datalist id={list}>
          {suggestions.map((value) => (
            <option value={value} />
          ))}
        </datalist>
      )}
    </>,
  );
}

export function TextArea(
  props: Labelled & { rows?: number; code?: boolean; placeholder?: string },
) {
  const { control, around } = useLabelled(props);
  return around(
    <textarea
      {...control}
      class={props.code ? "mono" : undefined}
      spellcheck={!props.code}
      rows={props.rows ?? 5}
      placeholder={props.placeholder}
      defaultValue={props.initial ?? ""}
    />,
  );
}

export type Choices = (readonly [value: string, words: string])[];

export function Select(props: Labelled & { choices: Choices; changed?: (value: string) => void }) {
  const { control, around } = useLabelled(props);
  const [chosen, choose] = useState(props.initial ?? props.choices[0]?.[0]);
  return around(
    <select
      {...control}
      value={chosen}
      onChange={({ currentTarget: { value } }) => {
        choose(value);
        props.changed?.(value);
      }}
    >
      {props.choices.map(([value, words]) => (
        <option value={value}>{words}</option>
      ))}
    </select>,
  );
}

type CheckProps = Pick<ComponentProps<"input">, "name" | "checked" | "disabled" | "onChange">;

export function Check(props: CheckProps & { label: string; hint?: string; initial?: boolean }) {
  const { label, hint, initial, ...input } = props;
  const id = useId();
  return (
    <div class="check">
      <input
        {...input}
        id={id}
        type="checkbox"
        defaultChecked={initial}
        aria-describedby={hint && `${id}-hint`}
      />
      <div>
        <label for={id}>{label}</label>
        {hint && (
          <p class="hint" id={`${id}-hint`}>
            {hint}
          </p>
        )}
      </div>
    </div>
  );
}
