import { useState } from "preact/hooks";
import { Shortlist } from "../controls/Shortlist";
import { useSighting } from "../controls/useSighting";
import { tell, useMessages } from "../host";
import type { Step } from "./grouping";
import "../styles/screenshots.css";

const LATEST_SCREENSHOTS = 2;

/** What the browser showed during a run of steps. No model sees it unless it is attached. */
export function Screenshots({ steps }: { steps: Step[] }) {
  const rows = steps.flatMap((step) =>
    step.type === "tool"
      ? step.screenshots.map((name) => (
          <Screenshot key={name} name={name} failed={step.status === "failed"} />
        ))
      : [],
  );
  if (!rows.length) return null;
  return <Shortlist label="Screenshots" limit={LATEST_SCREENSHOTS} fromEnd rows={rows} />;
}

function Screenshot({ name, failed }: { name: string; failed: boolean }) {
  const [address, setAddress] = useState<string | null>();
  useMessages((message) => {
    if (message.type === "screenshot" && message.name === name) setAddress(message.address);
  });
  // A long chat can have many, so each is read only when it comes into view.
  const row = useSighting<HTMLLIElement>(() => tell({ type: "readScreenshot", name }), name);
  const caption = failed ? "Screenshot of a failed check" : "Screenshot";
  return (
    <li class="screenshot" ref={row}>
      <div class="frame quiet">
        {address && <img src={address} alt={caption} />}
        {address === null && "This screenshot is not available."}
      </div>
      <div class="line">
        <span class="grow quiet">{caption}</span>
        {address && (
          <button
            class="flat link"
            title="Add it to your next message. Until then no model sees it."
            onClick={() => tell({ type: "attachScreenshot", name })}
          >
            Attach to Message
          </button>
        )}
      </div>
    </li>
  );
}
