import { test } from "vitest";
import { shows, useWindow } from "./window";

const ui = useWindow();
const precision = () => ui.page.locator('[id$="tracescope.precision"]');

test("the status bar switches the CPU to fast precision, which outlasts a reload, and back", async () => {
  await ui.rows.filter({ hasText: "unwatched" }).click();
  await shows(ui.status, /CPU · fit/);
  await shows(precision(), /exact/);
  await precision().click();
  await precision().filter({ hasText: "fast" }).waitFor({ timeout: 120_000 });

  await ui.page.reload();
  await ui.rows.filter({ hasText: "unwatched" }).click({ timeout: 120_000 });
  await precision().filter({ hasText: "fast" }).click({ timeout: 120_000 });
  await shows(precision(), /exact/);
});
