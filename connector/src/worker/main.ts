// The browser ends this worker after 30 idle seconds, and starts it again for any listener below.
import { saved } from "../saved";
import { Link } from "./link";

const BUILD = "BUILD_STAMP"; // replaced by bundle.mjs

const link = new Link(() => void reloadIfUpdated());

/** An unpacked extension's files are read from its folder each time. */
async function reloadIfUpdated(): Promise<void> {
  const stamp = await fetch("build.txt", { cache: "no-store" }).then(
    (response) => response.text(),
    () => BUILD, // the folder is being replaced just now
  );
  if (stamp === BUILD) return;
  await link.idle();
  chrome.runtime.reload();
}

chrome.alarms.onAlarm.addListener(() => void reloadIfUpdated());
chrome.runtime.onStartup.addListener(() => void reloadIfUpdated());
chrome.action.onClicked.addListener(() => void chrome.runtime.openOptionsPage());
chrome.runtime.onInstalled.addListener(({ reason }) => {
  if (reason === "install") void chrome.runtime.openOptionsPage();
});
for (const slot of [saved.offer, saved.pairing, saved.ownAdapters]) {
  slot.onChange(() => void link.reconsider());
}

// Content scripts share a process with the page, and must not be able to read the key.
void chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" });
void chrome.alarms.create("wake", { periodInMinutes: 0.5 });
void link.run();
