import { useSyncExternalStore } from "preact/compat";

/** A value outside any component. Those that `use` it are drawn again when it changes. */
export class Cell<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    this.value = value;
    this.listeners.forEach((listener) => listener());
  }

  use(): Value {
    return useSyncExternalStore(this.subscribe, () => this.value);
  }

  private readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };
}
