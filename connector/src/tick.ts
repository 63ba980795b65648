/** The event by which the content script drives clock.ts. */
export const TICK = "handrail-connector-tick";
