// Headless Chromium, driven through the DevTools protocol on a pipe. CHROMIUM names the program, if not `chromium`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--remote-debugging-pipe",
];

// Calls `use` with a page's `send(method, params)` and the list of its events so far.
export async function withPage(flags, use) {
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const all = [...FLAGS, ...flags, ...sandbox, `--user-data-dir=${mkdtempSync("profile-")}`];
  const browser = spawn(process.env.CHROMIUM ?? "chromium", all, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const waiting = new Map();
  const events = [];
  let text = "";
  browser.stdio[4].setEncoding("utf8").on("data", (chunk) => {
    const messages = (text + chunk).split("\0");
    text = messages.pop();
    for (const message of messages.map((each) => JSON.parse(each))) {
      if (message.id) waiting.get(message.id)(message);
      else events.push(message);
    }
  });
  const call = (method, params, sessionId) =>
    new Promise((resolve, reject) => {
      const id = waiting.size + 1;
      waiting.set(id, ({ result, error }) => (error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result)));
      browser.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });
  try {
    const { targetId } = await call("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
    await use((method, params = {}) => call(method, params, sessionId), events);
  } finally {
    call("Browser.close", {});
    await once(browser, "exit");
  }
}
