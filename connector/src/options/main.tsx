import { render } from "preact";
import { adapters, saved } from "../saved";
import { EditorCard, MakerCard, PairCard } from "./Sites";
import { StatusCard } from "./StatusCard";

let chosen: string | undefined;

function choose(id: string): void {
  chosen = id;
  void show();
}

async function show(): Promise<void> {
  const all = await adapters();
  const pairing = await saved.pairing.get();
  const status = (await saved.status.get()) ?? { state: pairing ? "waiting" : "unpaired" };
  const adapter = all.find(({ id }) => id === (pairing?.site ?? chosen)) ?? all[0];
  if (!adapter) return;
  render(
    <main>
      <h1>Handrail Browser Connector</h1>
      <StatusCard status={status} pairing={pairing} />
      {!pairing && <PairCard adapter={adapter} all={all} choose={choose} />}
      {!pairing && <MakerCard choose={choose} />}
      <EditorCard adapter={adapter} choose={choose} />
      <p>Version {chrome.runtime.getManifest().version}</p>
    </main>,
    document.body,
  );
}

for (const slot of [saved.status, saved.pairing, saved.ownAdapters]) {
  slot.onChange(() => void show());
}
void show();
