import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { tell } from "../host";

/**
 * For a field that the task or a reload can take away: its words then go to the message box.
 * Gives a function to call with the words that are not sent yet.
 */
export function useKeptWords(chat: string): (text: string) => void {
  const field = useId();
  const unsent = useRef("");

  function keep(text: string) {
    unsent.current = text;
    tell({ type: "typedAside", chat, field, text });
  }

  useLayoutEffect(
    () => () => {
      const text = unsent.current;
      if (!text) return;
      keep("");
      if (text.trim()) tell({ type: "keepWords", chat, text });
    },
    [],
  );
  return keep;
}
