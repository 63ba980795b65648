import { Fragment, render } from "preact";
import type { Outcome, ToPage } from "../pageMessages";
import { BlockView } from "./BlockView";
import { act, connect } from "./host";
import "./page.css";
import "./records.css";

type Section = Extract<ToPage, { type: "section" }>;

function Page({ section, outcome }: { section: Section; outcome: Outcome | undefined }) {
  const { tabs, title, blocks, scene, isWide, ended } = section;
  return (
    <div class={isWide ? "page wide" : "page"}>
      <nav aria-label="Sections">
        {tabs.map(({ label, act: id }) => (
          <button aria-current={label === title ? "page" : undefined} onClick={() => act(id)}>
            {label}
          </button>
        ))}
      </nav>
      <main key={title} aria-busy={!blocks}>
        <h1 tabIndex={-1}>{title}</h1>
        <Fragment key={scene}>
          {blocks?.map((block) => (
            <BlockView
              key={"label" in block ? block.label : undefined}
              block={block}
              ended={ended}
            />
          )) ?? <p class="quiet">Loading…</p>}
        </Fragment>
        <div class="outcome">
          <p role="status">{!outcome?.failed && outcome?.text}</p>
          <p role="alert">{outcome?.failed && outcome.text}</p>
        </div>
      </main>
    </div>
  );
}

let section: Section | undefined;
let outcome: Outcome | undefined;
connect((message) => {
  const { activeElement } = document;
  const scene = section?.scene;
  if (message.type === "section") section = message;
  else outcome = message.outcome;
  if (section) render(<Page section={section} outcome={outcome} />, document.body);
  if (scene === section?.scene) return;
  scrollTo(0, 0);
  // The control that led here is gone, and would leave the keyboard nowhere.
  if (document.hasFocus() && !activeElement?.isConnected)
    (document.querySelector("h2") ?? document.querySelector("h1"))?.focus();
});
