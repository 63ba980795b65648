import { useState } from "preact/hooks";
import type { CodeBlock as Place } from "../../messages";
import { IconButton } from "../controls/Icon";
import { tell } from "../host";
import { codeOf, Listing } from "./Listing";
import type { CodeProps } from "./Markdown";

const COPIED_MILLISECONDS = 1500;

export function CodeBlock({ token, item, growing }: CodeProps) {
  const [copied, setCopied] = useState(false);
  const { code, language } = codeOf(token);

  function place(): Place {
    const [start = 0] = token.map ?? [];
    const line = token.type === "fence" ? start + 1 : start;
    const lines = code.split("\n");
    // What the parser took from the front of a line is what a list or a quotation put there.
    const sample = Math.max(
      0,
      lines.findIndex((text) => text.trim()),
    );
    const written = item.text.split(/\r\n?|\n/)[line + sample] ?? "";
    const indent = Math.max(0, written.length - (lines[sample]?.length ?? 0));
    return { item: item.id, line, lines: lines.length, indent };
  }

  function copy() {
    tell({ type: "copyCode", ...place() });
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MILLISECONDS);
  }

  return (
    <div class="code-block">
      <div class="bar quiet">
        <span class="grow clipped">{language}</span>
        <IconButton
          icon={copied ? "check" : "copy"}
          label={copied ? "Copied" : "Copy"}
          onClick={copy}
        />
        <IconButton
          icon="insert"
          label="Insert at Cursor"
          onClick={() => tell({ type: "insertCode", ...place() })}
        />
      </div>
      <Listing token={token} growing={growing} />
    </div>
  );
}
