import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/files";
import { PAGES, readTokens } from "../support/manual";

/** As GitHub makes them. */
const readAnchors = (page) =>
  readTokens(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function isBroken(page, link) {
  const [file, anchor] = link.split("#");
  const target = file ? path.join(path.dirname(page), file) : page;
  return !existsSync(path.join(ROOT, target)) || (anchor !== undefined && !readAnchors(target).includes(anchor));
}

test.each([...PAGES, "README.md", "CHANGELOG.md", "NOTICE.md"])(
  "the links of %s lead to a file and a heading",
  (page) => {
    const links = readTokens(page, "link", "image").map(({ href }) => href);
    expect(links.filter((link) => !URL.canParse(link) && isBroken(page, link))).toEqual([]);
  },
);

test("messages and comments name only pages that exist", () => {
  const search = ["-rhoE", String.raw`\bdocs/[a-z-]+\.md`, "src", "webview", "scripts", "package.json"];
  const named = execFileSync("grep", search, { cwd: ROOT, encoding: "utf8" }).trim().split("\n");
  expect(named.filter((page) => !PAGES.includes(page))).toEqual([]);
});

test("the README links to every page", () => {
  const linked = readTokens("README.md", "link").map(({ href }) => href);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual([]);
});
