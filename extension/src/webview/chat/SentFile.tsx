import type { FileItem } from "../../protocol.generated";
import { revealed } from "../../revealed";
import { aboutFile, downloadAddress } from "../../sentFiles";

export function SentFile({ item }: { item: FileItem }) {
  const address = downloadAddress(item);
  return (
    <p class="notice verbatim">
      File:{" "}
      <a href={address} title={address}>
        {revealed(item.name)}
      </a>{" "}
      ({aboutFile(item)})
    </p>
  );
}
