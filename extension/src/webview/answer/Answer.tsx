import type { AnswerItem } from "../../protocol.generated";
import { CodeBlock } from "./CodeBlock";
import { Markdown, type Parts } from "./Markdown";
import { isFileName, Reference, withReferences } from "./Reference";

const fileLink: NonNullable<Parts["fileLink"]> = (address, words, item) => (
  <Reference item={item} text={address}>
    {words}
  </Reference>
);

const PARTS: Parts = {
  CodeBlock,
  fileLink,
  code: (text, item) =>
    isFileName(text) ? fileLink(text, <code>{text}</code>, item) : <code>{text}</code>,
  prose: withReferences,
};

export function Answer({ item }: { item: AnswerItem }) {
  return <Markdown item={item} parts={PARTS} />;
}
