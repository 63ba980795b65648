import { useId, useState } from "preact/hooks";
import type { Block } from "../pageMessages";
import { act } from "./host";

type Props = Extract<Block<string>, { type: "toggle" }> & { ended: number };

export function Toggle({ label, detail, checked, act: action, ended }: Props) {
  const id = useId();
  // Until the choice is saved or refused, a redrawing would take it back.
  const [chosen, setChosen] = useState({ checked, number: 0 });
  return (
    <div class="row tight">
      <div class="words">
        <label for={id}>{label}</label>
        <p class="quiet" id={`${id}-detail`}>
          {detail}
        </p>
      </div>
      <input
        id={id}
        type="checkbox"
        aria-describedby={`${id}-detail`}
        checked={chosen.number > ended ? chosen.checked : checked}
        onChange={({ currentTarget: { checked } }) =>
          setChosen({ checked, number: act(action, { checked: String(checked) }) })
        }
      />
    </div>
  );
}
