import { aboutAttachment } from "../../proposals";
import type { AttachmentItem } from "../../protocol.generated";
import { revealed } from "../../revealed";
import { Icon } from "../controls/Icon";
import { tell } from "../host";

/** Nothing is fetched until the user has clicked and chosen a place. */
export function Attachment({ item }: { item: AttachmentItem }) {
  const name = revealed(item.name);
  return (
    <section class="card attachment" aria-label={`Attachment: ${name}`}>
      <div class="line">
        <Icon name="file" />
        <div class="grow">
          <p>{name}</p>
          <p class="quiet">{aboutAttachment(item)}</p>
        </div>
        <button class="whole" onClick={() => tell({ type: "saveAttachment", id: item.id })}>
          Download…
        </button>
      </div>
    </section>
  );
}
