export { default } from "../extension/eslint.config.mjs";
