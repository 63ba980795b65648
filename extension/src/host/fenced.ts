/**
 * A Markdown code block that nothing in the code can end. VS Code's own `appendCodeblock`
 * overlooks an indented fence, which is what an unchanged fence is in a diff.
 */
export function fenced(code: string, language: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `\n${fence}${language}\n${code}\n${fence}\n`;
}
