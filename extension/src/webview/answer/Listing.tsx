import type { Token } from "markdown-it";
import { useMemo } from "preact/hooks";
import { highlighted } from "./highlight";

/** A longer block gets its colours once it is complete, and not again for each token. */
const GROWING_CHARACTERS = 2000;

export function codeOf(token: Token): { code: string; language: string } {
  const [language = ""] = token.info.trim().split(/\s/);
  return { code: token.content.replace(/\n$/, ""), language };
}

export function Listing({ token, growing }: { token: Token; growing: boolean }) {
  const { code, language } = codeOf(token);
  const plain = growing && code.length > GROWING_CHARACTERS;
  const html = useMemo(
    () => (plain ? undefined : highlighted(code, language)),
    [code, language, plain],
  );
  return (
    <pre role="group" aria-label="Code" tabIndex={0}>
      {html === undefined ? (
        <code>{code}</code>
      ) : (
        <code dangerouslySetInnerHTML={{ __html: html }} />
      )}
    </pre>
  );
}
