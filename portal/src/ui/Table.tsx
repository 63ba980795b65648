import type { ComponentChildren } from "preact";

export interface TableProps<Row> {
  label: string;
  /** By their headings. The first one names the row. */
  columns: Record<string, (row: Row) => ComponentChildren>;
  actions?: (row: Row) => ComponentChildren;
  keyOf: (row: Row) => string | number;
  empty?: ComponentChildren;
}

/** On a phone each row becomes a block, in which every value has its heading beside it. */
export function Table<Row>(props: TableProps<Row> & { rows: Row[] }) {
  const { label, rows, actions, keyOf, empty } = props;
  const columns = Object.entries(props.columns);
  if (!rows.length) return <>{empty}</>;
  return (
    <table class="rows" aria-label={label}>
      <thead>
        <tr>
          {columns.map(([heading]) => (
            <th scope="col">{heading}</th>
          ))}
          {actions && (
            <th scope="col">
              <span class="unseen">Actions</span>
            </th>
          )}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(([heading, cell]) => (
              <td data-heading={heading}>
                <div>{cell(row)}</div>
              </td>
            ))}
            {actions && (
              <td class="row-actions">
                <div>{actions(row)}</div>
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Named({
  name,
  children,
}: {
  name: ComponentChildren;
  children?: ComponentChildren;
}) {
  return (
    <>
      <strong>{name}</strong>
      {children && <div class="hint">{children}</div>}
    </>
  );
}
