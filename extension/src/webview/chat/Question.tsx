import { useContext, useState } from "preact/hooks";
import type { QuestionItem } from "../../protocol.generated";
import { isComposing } from "../controls/keys";
import { useKeptWords } from "../controls/useKeptWords";
import { tell } from "../host";
import { Activity } from "./Activity";
import { OwningChat } from "./Steps";

const ANSWER_CHARACTERS = 100_000;

interface Props {
  item: QuestionItem;
  live: boolean;
  observing: boolean;
}

/** Never takes the focus: a key meant for the message box must not answer it. */
export function Question({ item, live, observing }: Props) {
  if (item.state === "answered") {
    return (
      <section class="card" aria-label="Answered question">
        <p class="verbatim quiet">{item.text}</p>
        <p class="verbatim">{item.answer}</p>
      </section>
    );
  }
  if (item.state === "void" || !live) return <Activity title={`Not answered: ${item.text}`} />;

  return (
    <section class="card approval" aria-label="Question">
      <h3 class="verbatim">{item.text}</h3>
      {item.choices.length > 0 && (
        <ul class="options" aria-label="Choices">
          {item.choices.map((choice) => (
            <li class="verbatim">
              {observing ? (
                choice
              ) : (
                <button onClick={({ detail }) => answer(item, choice, detail)}>{choice}</button>
              )}
            </li>
          ))}
        </ul>
      )}
      {observing ? <p class="quiet">Take control to answer.</p> : <OwnAnswer item={item} />}
    </section>
  );
}

function OwnAnswer({ item }: { item: QuestionItem }) {
  const [own, setOwn] = useState("");
  const keep = useKeptWords(useContext(OwningChat));

  function send(clicks = 1) {
    keep("");
    answer(item, own, clicks);
  }

  return (
    <div class="line">
      <input
        aria-label="Your answer"
        placeholder={item.choices.length ? "Another answer" : "Your answer"}
        maxLength={ANSWER_CHARACTERS}
        value={own}
        onInput={({ currentTarget: { value } }) => {
          setOwn(value);
          keep(value);
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter" && !event.repeat && !isComposing(event)) send();
        }}
      />
      <button class="whole" aria-disabled={!own.trim()} onClick={({ detail }) => send(detail)}>
        Answer
      </button>
    </div>
  );
}

function answer({ id }: QuestionItem, answer: string, clicks: number) {
  // The second half of a double click could land on the next question.
  if (answer.trim() && clicks <= 1) tell({ type: "answerQuestion", id, answer });
}
