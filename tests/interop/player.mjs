// node player.mjs PAGE webgl|canvas: works the controls of the page that pictures_test.lua made, as a user would.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { withPage } from "./browser.mjs";

const [page, painter] = process.argv.slice(2);
const SIDE = 400;

// Runs in the page: the share of the picture that is red, green or blue, and where the middle of each lies, from -1 to 1
// across the picture's height.
function measure() {
  const { width, height } = document.getElementById("picture");
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.drawImage(document.getElementById("picture"), 0, 0);
  const { data } = context.getImageData(0, 0, width, height);
  return [0, 1, 2].map((part) => {
    let [count, x, y] = [0, 0, 0];
    for (let i = 0; i < width * height; i++) {
      if (data[4 * i + part] < 60 + Math.max(data[4 * i + ((part + 1) % 3)], data[4 * i + ((part + 2) % 3)])) continue;
      count++;
      x += (2 * (i % width) + 1 - width) / height;
      y += (height - 2 * Math.floor(i / width) - 1) / height;
    }
    return { area: (4 * count) / height ** 2, x: x / count, y: y / count };
  });
}

function near(actual, expected) {
  for (const key in expected) assert.ok(Math.abs(actual[key] - expected[key]) < 0.015, JSON.stringify({ actual, expected }));
}

await withPage([painter === "webgl" ? "--enable-unsafe-swiftshader" : "--disable-3d-apis"], async (send, events) => {
  const evaluate = async (expression) => {
    const settled = `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))).then(() => ${expression})`;
    const reply = await send("Runtime.evaluate", { expression: settled, awaitPromise: true, returnByValue: true });
    assert.equal(reply.exceptionDetails, undefined);
    return reply.result.value;
  };
  const status = () => evaluate("document.getElementById('status').textContent");
  const click = (selector) => evaluate(`document.querySelector(${JSON.stringify(selector)}).click()`);
  const colors = () => evaluate(`(${measure})()`);
  const until = async (condition) => {
    for (const start = Date.now(); !(await condition()); await new Promise((done) => setTimeout(done, 20)))
      assert.ok(Date.now() - start < 120000, `timed out on ${condition}`);
  };

  for (const domain of ["Page", "Runtime", "Network"]) await send(`${domain}.enable`);
  await send("Emulation.setDeviceMetricsOverride", { width: 700, height: SIDE, deviceScaleFactor: 1, mobile: false });
  await send("Page.navigate", { url: `${pathToFileURL(page)}#frame=0` });
  await until(() => events.some(({ method }) => method === "Page.domContentEventFired"));
  await until(async () => (await status()) !== "Loading");
  assert.equal(await status(), "frame 0, 0.00 s");
  assert.equal(await evaluate("document.getElementById('picture').getContext('2d') === null"), painter === "webgl");
  const names = await evaluate("[...document.querySelectorAll('#objects label')].map((label) => label.textContent)");
  assert.deepEqual(names, ['=1+1"</script>', "tile"]);

  // Red is skinned, green is stored point by point, and blue is a stroke.
  const expectFrame = async (frame) => {
    const [red, green, blue] = await colors();
    near(red, { area: 0.16, x: -0.5 + 0.1 * frame, y: 0.3 });
    near(green, { area: 0.09, x: 0.5, y: -0.5 + 0.02 * frame });
    near(blue, { x: -0.4, y: -0.6 });
  };
  await expectFrame(0);
  await click("#forward");
  assert.equal(await status(), "frame 1, 0.03 s");
  await send("Input.dispatchKeyEvent", { type: "keyDown", key: "ArrowLeft" });
  await click("#back");
  assert.equal(await status(), "frame 9, 0.30 s");
  await evaluate("Object.assign(document.getElementById('scrub'), { value: 7 }).dispatchEvent(new Event('input'))");
  await expectFrame(7);

  await click("#objects input");
  assert.deepEqual((await colors()).map(({ area }) => area > 0), [false, true, true]);
  await click("#objects input");

  // A drag of the picture's height is half a turn, which shows the scene from behind.
  const height = await evaluate("document.getElementById('overlay').clientHeight");
  for (const [type, x] of [["mousePressed", 250], ["mouseMoved", 250 + height], ["mouseReleased", 250 + height]])
    await send("Input.dispatchMouseEvent", { type, x, y: 200, button: "left", buttons: 1, clickCount: 1 });
  near((await colors())[1], { area: 0.09, x: -0.5 });
  await click("#home");
  await expectFrame(7);

  await click("#play");
  await until(async () => !(await status()).startsWith("frame 7"));
  await click("#play");
  assert.equal(await status(), await status());

  assert.deepEqual(events.filter(({ method }) => method === "Runtime.exceptionThrown"), []);
  const requests = events.filter(({ method }) => method === "Network.requestWillBeSent").map(({ params }) => params.request.url);
  assert.deepEqual(requests.filter((url) => !/^(data|blob):/.test(url)), [String(pathToFileURL(page))]);
});
