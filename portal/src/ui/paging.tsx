import { useRef } from "preact/hooks";
import { Button } from "./buttons";
import { type Load, Loaded, useLoad } from "./loading";
import { Table, type TableProps } from "./Table";

interface Page<Row> {
  items: Row[];
  next: number | null;
}
type Reader<Row> = (offset: number) => Promise<Page<Row>>;

export interface Paged<Row> extends Load<Page<Row>> {
  showMore: () => Promise<void>;
}

/** Reloading reads as many pages as are on show, so that no row is shown twice or left out. */
export function usePaged<Row>(read: Reader<Row>, inputs: unknown[] = []): Paged<Row> {
  const pages = useRef(1);
  const load = useLoad(() => readPages(read, pages.current), inputs);
  function showMore() {
    pages.current += 1;
    return load.reload();
  }
  return { ...load, showMore };
}

export async function readPages<Row>(read: Reader<Row>, count = Infinity): Promise<Page<Row>> {
  const all: Page<Row> = { items: [], next: 0 };
  for (let done = 0; done < count && all.next !== null; done++) {
    const page = await read(all.next);
    all.items.push(...page.items);
    all.next = page.next;
  }
  return all;
}

export function More<Row>({ of }: { of: Paged<Row> }) {
  if (typeof of.value?.next !== "number") return null;
  return (
    <div class="actions">
      <Button does={of.showMore}>Show more</Button>
    </div>
  );
}

export function PagedTable<Row>({ of, ...table }: TableProps<Row> & { of: Paged<Row> }) {
  return (
    <>
      <Loaded of={of}>{({ items }) => <Table rows={items} {...table} />}</Loaded>
      <More of={of} />
    </>
  );
}
