// Copies a reply with only the tags and attributes that Markdown can express, so that nothing else
// of the page leaves the browser.

const KEPT = new Set(
  (
    "p div h1 h2 h3 h4 h5 h6 ul ol li dl dt dd blockquote table thead tbody tfoot tr th td " +
    "em i strong b del s sub sup code kbd a br hr input"
  ).split(" "),
);
const ATTRIBUTES: Record<string, string[] | undefined> = {
  a: ["href"],
  ol: ["start"],
  th: ["align"],
  td: ["align"],
  input: ["type", "checked"],
};
const DROPPED =
  "button, svg, img, script, style, template, textarea, select, iframe, " +
  "input:not([type=checkbox]), [hidden], [aria-hidden=true], .sr-only";

export function cleanHtml(blocks: Element[], ignore: string | undefined): string {
  const dropped = ignore ? `${DROPPED}, ${ignore}` : DROPPED;

  function copy(node: Node): (Node | string)[] {
    if (node instanceof Text) return [node.data];
    if (!(node instanceof Element) || node.matches(dropped)) return [];
    if (getComputedStyle(node).display === "none") return [];
    if (node.matches(".katex, math")) return [formula(node)];
    if (node.localName === "pre") return [codeBlock(node, dropped)];
    const children = [...node.childNodes].flatMap(copy);
    if (!KEPT.has(node.localName)) return children;
    const kept = element(node.localName, children);
    for (const name of ATTRIBUTES[node.localName] ?? []) {
      const value = node.getAttribute(name);
      if (value !== null) kept.setAttribute(name, value);
    }
    return [kept];
  }

  const copies = blocks.map((block) => element("div", copy(block)));
  return copies.some((each) => each.textContent.trim()) ? element("div", copies).innerHTML : "";
}

function element(tag: string, children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  for (const child of children) made.append(child);
  return made;
}

/** Some pages put a heading and buttons inside the `pre`, beside the `code`. */
function codeBlock(pre: Element, dropped: string): HTMLElement {
  const source = pre.querySelector("code") ?? pre;
  const code = element("code", [codeText(source, dropped)]);
  const language = /\blang(?:uage)?-(\S+)/.exec(`${source.className} ${pre.className}`)?.[1];
  if (language) code.className = `language-${language}`;
  return element("pre", [code]);
}

function codeText(parent: Element, dropped: string): string {
  let text = "";
  for (const node of parent.childNodes) {
    if (node instanceof Text) text += node.data;
    if (!(node instanceof Element) || node.matches(dropped)) continue;
    const inner = node.localName === "br" ? "\n" : codeText(node, dropped);
    // Editors such as CodeMirror draw a `div` for each line.
    text += node.localName === "div" && !inner.endsWith("\n") ? `${inner}\n` : inner;
  }
  return text;
}

function formula(drawn: Element): string {
  const tex = drawn.querySelector("annotation[encoding='application/x-tex']")?.textContent;
  if (!tex) return drawn.textContent;
  return drawn.closest(".katex-display, [display=block]") ? `$$${tex}$$` : `$${tex}$`;
}
