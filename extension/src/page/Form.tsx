import { useId, useState } from "preact/hooks";
import type { Field, Values } from "../pageMessages";
import { act } from "./host";

type Typed = Record<string, { over: Field["value"]; text: string }>;

/** By form. It outlasts a visit to another section. */
const unsaved = new Map<string, Typed>();

export function Form({ label, fields, id }: { label: string; fields: Field[]; id: string }) {
  const prefix = useId();
  // What was typed outlasts a redrawing, until the saved value itself changes.
  const [typed, setTyped] = useState(unsaved.get(label) ?? {});
  unsaved.set(label, typed);
  const values: Values = Object.fromEntries(
    fields.map(({ name, value }) => {
      const entry = typed[name];
      return [name, entry?.over === value ? entry.text : String(value)];
    }),
  );

  function submit(event: Event): void {
    event.preventDefault();
    act(id, values);
  }

  return (
    <form onSubmit={submit}>
      {fields.map(({ name, label, detail, value, isShort, isLine }) => {
        const control = {
          id: prefix + name,
          value: values[name],
          "aria-describedby": `${prefix + name}-detail`,
          onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
            setTyped({ ...typed, [name]: { over: value, text: currentTarget.value } }),
        };
        const isNumber = typeof value === "number";
        return (
          <div class={isNumber || isShort ? "row tight" : "row"}>
            <div class="words">
              <label for={control.id}>{label}</label>
              <p class="quiet" id={control["aria-describedby"]}>
                {detail}
              </p>
            </div>
            {isNumber ? (
              <input type="number" required {...control} />
            ) : isShort ? (
              <input type="text" required {...control} />
            ) : isLine ? (
              <input type="text" class="whole-line" {...control} />
            ) : (
              <textarea rows={7} {...control} />
            )}
          </div>
        );
      })}
      <button class="primary">{label}</button>
    </form>
  );
}
