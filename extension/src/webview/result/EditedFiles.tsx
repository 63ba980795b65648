import { useState } from "preact/hooks";
import type { FileDiff, ResultItem } from "../../protocol.generated";
import { Shortlist } from "../controls/Shortlist";
import { useSighting } from "../controls/useSighting";
import { tell, useMessages } from "../host";
import { count } from "../../words";
import { FileRow, Tally } from "./FileRow";

const FIRST_FILES = 4;

export function EditedFiles({ item, revision }: { item: ResultItem; revision: number }) {
  const { task, files } = item;
  const [diffs, setDiffs] = useState<FileDiff[]>([]);
  const [notCovered, setNotCovered] = useState<string[]>([]);

  useMessages((message) => {
    if (message.type !== "changes" || message.task !== task) return;
    setDiffs(message.files);
    setNotCovered(message.notCovered);
  });
  // A chat can hold hundreds of cards, so each asks for its diffs only once it is in view.
  const card = useSighting<HTMLDivElement>(() => tell({ type: "readChanges", task }), revision);

  const undone = diffs.length > 0 && diffs.every(isUndone);
  const sum = (side: "added" | "removed") => files.reduce((total, file) => total + file[side], 0);
  const places = new Map(diffs.map(({ path }, index) => [path, index]));
  return (
    <div ref={card} class="ledger" role="group" aria-label="Edited files">
      <div class="line top">
        <span class="grow">
          <b>
            {count(files.length, "file")} {undone ? "undone" : "edited"}
          </b>{" "}
          {files.length > 1 && <Tally added={sum("added")} removed={sum("removed")} />}
        </span>
        <button
          class="flat link"
          onClick={() => tell({ type: "reverse", kind: undone ? "redo" : "undo", task })}
        >
          {undone ? "Redo" : "Undo"}
        </button>
        <button class="flat link" onClick={() => tell({ type: "review", task })}>
          Review
        </button>
      </div>
      <Shortlist
        label="Changed files"
        limit={FIRST_FILES}
        rows={files.map((file) => {
          const index = places.get(file.path) ?? -1;
          const diff = diffs[index];
          const open = () => diff && tell({ type: "openChange", task, file: index });
          return <FileRow file={file} diff={diff} undone={!!diff && isUndone(diff)} open={open} />;
        })}
      />
      {notCovered.length > 0 && <p class="quiet">Undo does not cover {notCovered.join(", ")}.</p>}
    </div>
  );
}

function isUndone({ hunks }: FileDiff): boolean {
  return hunks.length > 0 && hunks.every(({ undone }) => undone);
}
