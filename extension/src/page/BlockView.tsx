import type { Block } from "../pageMessages";
import { Buttons } from "./Buttons";
import { ChartView } from "./ChartView";
import { Form } from "./Form";
import { act } from "./host";
import { QuestionView } from "./QuestionView";
import { TableView } from "./TableView";
import { Toggle } from "./Toggle";

export function BlockView({ block, ended }: { block: Block<string>; ended: number }) {
  switch (block.type) {
    case "heading":
      return <h2 tabIndex={-1}>{block.text}</h2>;
    case "text":
      return <p class="quiet">{block.text}</p>;
    case "list":
      return (
        <ul>
          {block.items.map((item) => (
            <li>{item}</li>
          ))}
        </ul>
      );
    case "verbatim":
      return <pre>{block.text}</pre>;
    case "warning":
      return (
        <p class="warning" role="note">
          {block.text}
        </p>
      );
    case "buttons":
      return <Buttons label={block.label} buttons={block.buttons} />;
    case "table":
      return <TableView {...block} />;
    case "question":
      return <QuestionView {...block} />;
    case "chart":
      return <ChartView {...block} />;
    case "row":
      return (
        <div class="row" role="group" aria-label={block.label}>
          <div class="words">
            <p class="label">{block.label}</p>
            {block.detail && <p class="quiet">{block.detail}</p>}
          </div>
          <Buttons buttons={block.buttons ?? []} />
        </div>
      );
    case "toggle":
      return <Toggle {...block} ended={ended} />;
    case "choice":
      return (
        <div class="buttons" role="group" aria-label={block.label}>
          {block.options.map((option, index) => (
            <button aria-pressed={index === block.chosen} onClick={() => act(option.act)}>
              {option.label}
            </button>
          ))}
        </div>
      );
    case "form":
      return <Form label={block.label} fields={block.fields} id={block.act} />;
  }
}
