// A model's id is PROVIDER:NAME. In a task's terms, a hosted agent or a workflow has such an id too.

export function providerOf(model: string): string {
  return model.replace(/:.*/s, "");
}

export function nameOf(model: string): string {
  return model.slice(model.indexOf(":") + 1);
}

export function isWorkflow(id: string): boolean {
  return id.startsWith("workflow:");
}
