// The Inspectors view. It knows where the user is, and reads what is there each time it draws.

import * as vscode from "vscode";
import type { Block } from "../../pageMessages";
import { INSPECTORS, type Offer, type Query } from "../../protocol.generated";
import { revealed } from "../../revealed";
import type { Engine } from "../engine";
import { inform, withoutLinks } from "../notices";
import { describe } from "../problem";
import { type Act, type Kind, TabbedPage } from "../tabbedPage";
import { Change } from "./change";
import { pageBlocks } from "./reading";

type Name = Query["inspector"];

const KIND: Kind<Name> = {
  viewType: "handrail.inspectors",
  title: "Handrail Inspectors",
  sections: Object.fromEntries(
    INSPECTORS.map((name) => [name, [name.charAt(0).toUpperCase() + name.slice(1)]]),
  ) as Record<Name, [string]>,
  isWide: true,
  keepsHiddenContent: false,
};

export class InspectorsPage extends TabbedPage<Name> {
  private query: Query = { inspector: "history" };
  private earlier: Query[] = [];
  private change: Change | undefined;
  private isApplying = false;

  constructor(
    context: vscode.ExtensionContext,
    private readonly engine: Engine,
    onChange: () => void,
  ) {
    super(context.extensionUri, KIND, "history", onChange);
  }

  protected async *blocks(): AsyncGenerator<Block<Act>> {
    if (this.isApplying) {
      yield { type: "text", text: "A change is being applied. It goes on if you close this tab." };
    } else if (this.change) {
      yield* this.change.blocks();
    } else {
      const { query, earlier } = this;
      const buttons: { label: string; act: Act }[] = [{ label: "Refresh", act: () => undefined }];
      if (earlier.length) buttons.unshift({ label: "Back", act: () => this.back() });
      yield { type: "buttons", label: "Navigation", buttons };
      yield* pageBlocks(await this.engine.call("inspect/read", query), query, {
        go: (next) => this.show(next, [...earlier, query]),
        take: (offer) => this.take(query.inspector, offer),
      });
    }
  }

  protected override turn(inspector: Name): void {
    this.show({ inspector }, []);
    super.turn(inspector);
  }

  protected override forget(): void {
    this.change = undefined;
    super.forget();
  }

  private show(query: Query, earlier: Query[]): void {
    [this.query, this.earlier, this.shown] = [query, earlier, query.inspector];
    this.change = undefined;
    this.scene++;
  }

  private back(): void {
    this.show(this.earlier.at(-1) ?? { inspector: this.shown }, this.earlier.slice(0, -1));
  }

  private async take(inspector: Name, offer: Offer): Promise<void> {
    const { scene } = this;
    const change = new Change(this.engine, inspector, offer, {
      advance: () => this.change === change && this.scene++,
      cancel: () => this.show(this.query, this.earlier),
      apply: (work) => this.apply(work),
    });
    if (!offer.fields.length) await change.makePreview();
    if (scene !== this.scene || !this.tab?.visible) return; // the user has gone elsewhere
    this.change = change;
    this.scene++;
  }

  private async apply(work: () => Promise<string[]>): Promise<string | undefined> {
    const progress = this.engine.onProgress((text) =>
      this.say({ text: revealed(text), failed: false }),
    );
    this.isApplying = true;
    this.show({ ...this.query, cursor: null }, this.earlier);
    this.refresh();
    try {
      const said = revealed((await work()).join("\n"));
      // What the page was about may be gone now.
      await this.engine
        .call("inspect/read", this.query)
        .catch(() => this.show({ inspector: this.shown }, []));
      if (!this.tab?.visible) inform(said);
      return said;
    } catch (error) {
      if (!this.tab?.visible)
        void vscode.window.showErrorMessage(withoutLinks(describe(error).text));
      throw error;
    } finally {
      progress.dispose();
      this.isApplying = false;
    }
  }
}
