// Markdown becomes elements one token at a time, so no text of a model is ever read as HTML.

import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChild, type ComponentType, h } from "preact";
import { memo } from "preact/compat";
import type { AnswerItem } from "../../protocol.generated";

export interface CodeProps {
  token: Token;
  item: AnswerItem;
  growing: boolean;
}

/** What the chat view and the team server's portal draw differently. */
export interface Parts {
  CodeBlock: ComponentType<CodeProps>;
  fileLink?: (address: string, words: ComponentChild, item: AnswerItem) => ComponentChild;
  /** These two are not used inside a link. */
  code?: (text: string, item: AnswerItem) => ComponentChild;
  prose?: (text: string, item: AnswerItem) => ComponentChild;
}

const WEB_ADDRESS = /^https?:\/\//i;
/** A scheme, as opposed to a file's name followed by its line. */
const OTHER_ADDRESS = /^(?:[a-z][\w+.-]*:(?!\d)|\/\/|#)/i;

// HTML stays text, and an image becomes a link that loads nothing until it is clicked.
const parser = new MarkdownIt({ html: false }).disable("image");
parser.validateLink = (address) => WEB_ADDRESS.test(address) || !OTHER_ADDRESS.test(address);
const encode = parser.normalizeLink.bind(parser);
parser.normalizeLink = (address) => (WEB_ADDRESS.test(address) ? encode(address) : address);

export const Markdown = memo(function Markdown(props: { item: AnswerItem; parts: Parts }) {
  const { item } = props;
  const tokens = parser.parse(item.text, {});
  const blocks: Token[][] = [];
  for (const token of tokens) {
    if (token.level === 0 && token.nesting >= 0) blocks.push([]);
    blocks.at(-1)?.push(token);
  }
  return (
    <div class="answer">
      {blocks.map((block, index) => (
        <Block {...props} tokens={block} growing={item.streaming && index >= blocks.length - 2} />
      ))}
    </div>
  );
});

interface BlockProps {
  tokens: Token[];
  item: AnswerItem;
  parts: Parts;
  growing: boolean;
}

/** While a reply streams, only its last blocks can change, so the others are not drawn again. */
const Block = memo(
  (props: BlockProps) => <>{elements(props.tokens, props)}</>,
  (old, now) => !old.growing && !now.growing && now.item.streaming,
);

function elements(tokens: Token[], block: BlockProps, inLink = false): ComponentChild[] {
  const open: { token: Token; siblings: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting > 0) {
      open.push({ token, siblings: children });
      children = [];
      inLink ||= token.tag === "a";
    } else if (token.nesting < 0) {
      const { token: opener = token, siblings = [] } = open.pop() ?? {};
      siblings.push(container(opener, children, block));
      children = siblings;
      inLink &&= token.tag !== "a";
    } else children.push(leaf(token, block, inLink));
  }
  return children;
}

function container(token: Token, children: ComponentChild[], block: BlockProps): ComponentChild {
  if (token.hidden) return children;
  if (token.tag === "a") {
    const address = String(token.attrGet("href"));
    if (!WEB_ADDRESS.test(address)) {
      return block.parts.fileLink?.(address, children, block.item) ?? children;
    }
    // Its words may not say where it leads.
    return (
      <a href={address} title={address}>
        {children}
      </a>
    );
  }
  if (token.tag === "table") {
    return (
      <div class="wide" role="group" aria-label="Table" tabIndex={0}>
        <table>{children}</table>
      </div>
    );
  }
  // The first two levels of heading are the chat's and the turn's.
  if (token.type === "heading_open") return <h3>{children}</h3>;
  return h(token.tag, { start: token.attrGet("start") }, children);
}

function leaf(token: Token, block: BlockProps, inLink: boolean): ComponentChild {
  const { item, parts } = block;
  const { content } = token;
  switch (token.type) {
    case "inline":
      return elements(token.children ?? [], block);
    case "fence":
    case "code_block":
      return <parts.CodeBlock token={token} item={item} growing={block.growing} />;
    case "code_inline":
      return inLink || !parts.code ? <code>{content}</code> : parts.code(content, item);
    case "softbreak":
      return "\n";
    case "hardbreak":
    case "hr":
      return h(token.tag, null);
    default:
      return inLink || !parts.prose ? content : parts.prose(content, item);
  }
}
