/** Reads lines of the form `Name: value`. */
export function headersIn(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line, index) => {
      const colon = line.indexOf(":");
      if (colon < 1) throw new Error(`Header ${index + 1} has no name. Write it as Name: value.`);
      return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
    }),
  );
}
