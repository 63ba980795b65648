const { setTimeout } = require("node:timers/promises");
const { commands, Disposable, EventEmitter, FileSystemError, FileType, lm, workspace } =
  require("vscode");
const { registerModels } = require("./models");

function refuse(uri) {
  throw FileSystemError.NoPermissions(uri);
}

const EMPTY_FOLDER = {
  createDirectory: refuse,
  writeFile: refuse,
  delete: refuse,
  rename: refuse,
  onDidChangeFile: new EventEmitter().event,
  watch: () => Disposable.from(),
  readDirectory: () => [],
  readFile(uri) {
    throw FileSystemError.FileNotFound(uri);
  },
  stat(uri) {
    if (uri.path !== "/") throw FileSystemError.FileNotFound(uri);
    return { type: FileType.Directory, ctime: 0, mtime: 0, size: 0 };
  },
};

async function openChat(id) {
  const modelSelector = { vendor: "handrail", id };
  while (!(await lm.selectChatModels(modelSelector)).length) await setTimeout(100);
  await commands.executeCommand("workbench.action.chat.newChat");
  await commands.executeCommand("workbench.action.chat.open", { modelSelector });
}

exports.activate = () => {
  workspace.registerFileSystemProvider("virtual", EMPTY_FOLDER, { isReadonly: true });
  registerModels();
  commands.registerCommand("neighbour.openChat", () => openChat("default"));
  commands.registerCommand("neighbour.openChatWithModel", () =>
    openChat("openai-compatible:scripted"),
  );
  // Dev Containers sets this in the environment of the extension host.
  commands.registerCommand("neighbour.markContainer", () => {
    process.env.REMOTE_CONTAINERS = "true";
  });
};
