import { it } from "vitest"; import { useWindow, shows, answerWithPath } from "./window";
import { cpSync } from "node:fs";
const R="/tmp/monitor19/real/";
const ui = useWindow(() => Promise.resolve({ TRACESCOPE_CACHE: "/tmp/monitor19/cache", TRACESCOPE_CACHE_GB: "1" }), { opensDemo:false, moreSettings: () => ({ "workbench.colorTheme": "Default Dark Modern", "tracescope.review.rater": "Ann" }) });
const shot = (n) => ui.page.screenshot({ path: `${process.env.SHOTS}/${n}.png` });
const message = () => ui.page.locator(".sidebar .message");
it("walks", async () => { try {
  await ui.page.setViewportSize({ width: 1280, height: 720 });
  await ui.command("Trace Scope: Open a Trace File"); await answerWithPath(ui, R+"ordinary.jsonl");
  await shows(message(), /100 traces/);
  await ui.command("Trace Scope: Calibrate a Probe"); await ui.pick("alignment-faking");
  await ui.quickInput.getByText("False-positive rate").click();
  await ui.quickInput.getByText("share of ordinary traces to flag").waitFor();
  await ui.quickInput.locator("input[type=text]").fill("0.05"); await ui.page.keyboard.press("Enter");
  await ui.quickInput.getByText("Ordinary traces").first().waitFor(); await shot("1form"); await ui.page.keyboard.press("Enter");
  await shows(ui.notifications, /now highlights/); await ui.page.waitForTimeout(2500); await shot("2calib");
  await ui.command("View: Close All Editor Groups");
  await ui.rows.nth(1).click(); await ui.page.waitForTimeout(2000); await ui.command("Trace Scope: Show the Accumulation Chart"); await ui.page.waitForTimeout(3000); await shot("2list");
  await ui.command("Trace Scope: Open a Trace File"); await answerWithPath(ui, R+"traffic.jsonl");
  await shows(message(), /124 traces/);
  await ui.command("Trace Scope: Scan Traces for Hits"); await ui.pick("calibrated");
  await ui.quickInput.getByText("Follow as it grows").waitFor(); await ui.page.keyboard.press("Enter");
  await shows(message(), /0 of \d+ decided/); await ui.page.waitForTimeout(4000); await shot("3hits");
  let n=0; for (const k of "yyn") { await ui.page.keyboard.press(k); await shows(message(), new RegExp(`${++n} of \\d+ decided`)); await ui.page.waitForTimeout(1500); }
  await ui.page.keyboard.press("j"); await ui.page.waitForTimeout(1500); await shot("4marked");
  await ui.command("Trace Scope: Train a Probe on the Hits"); await ui.quickInput.getByText("Also train on").waitFor(); await shot("5train"); await ui.page.keyboard.press("Escape");
  await ui.page.reload(); await shows(message(), /3 of \d+ decided/); await ui.page.waitForTimeout(4000); await shot("6reload");
  await ui.command("Trace Scope: Send the Hits to a Blind"); await ui.quickInput.getByText("Sources of disputes").waitFor(); await ui.page.keyboard.press("Enter"); await ui.page.waitForTimeout(6000); await shot("7review");
  await ui.page.keyboard.press("Escape");
 } catch (e) { await shot("fail"); throw e; }
}, 230000);
