import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { zipSync } from "fflate";
import metadata from "onnxruntime-node/script/install-metadata.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { setUpCuda } from "../../src/analysis/cuda-setup";
import { cudaEnvironment, cudaFolder } from "../../src/engine/cuda";
import { CUDA_ARCHIVES, CUDA_PROVIDER } from "../../src/engine/cuda-archives";
import { downloadCuda } from "../../src/engine/cuda-download";
import { sha256 } from "../../src/store/hash";
import { scratchFolder, writeFile } from "../support/files";
import { listen } from "../support/hub";
import { AGREES } from "../support/lens";

const LIBRARIES = CUDA_ARCHIVES.flatMap(({ files }) => files);

/** Laid out as its publisher does it. */
function pack({ origin, name, version, files }) {
  if (origin === "nuget") {
    const members = files.map((file) => [`runtimes/linux-x64/native/${file}`, Buffer.from(`bytes of ${file}`)]);
    const content = Buffer.from(zipSync(Object.fromEntries(members)));
    return { url: `/flat/${name}/${version}/${name}.${version}.nupkg`, content };
  }
  const [folder, root] = [scratchFolder(), `${name}-linux-x86_64-${version}-archive`];
  for (const file of files) {
    writeFile(`${root}/lib/${file}.9`, `bytes of ${file}`, folder);
    symlinkSync(`./${file}.9`, path.join(folder, root, "lib", file));
    writeFile(`${root}/lib/stubs/${file}`, "a stub", folder);
  }
  writeFile(`${root}/lib/${name}_static.a`, "unwanted", folder);
  return { url: `/${name}/linux-x86_64/${root}.tar.xz`, content: execFileSync("tar", ["-cJ", "-C", folder, root]) };
}

/** Serves small stand-ins for the archives, and gives their pins. */
async function startMirror(send = (response, bytes) => response.end(bytes)) {
  const packed = CUDA_ARCHIVES.map(pack);
  const requests = [];
  const origin = await listen(({ url, headers: { range } }, response) => {
    const index = { resources: [{ "@id": `${origin}/flat/`, "@type": "PackageBaseAddress/3.0.0" }] };
    if (url === "/index.json") return response.end(JSON.stringify(index));
    requests.push({ url, range });
    const { content } = packed.find((archive) => archive.url === url);
    send(response.writeHead(range ? 206 : 200), content.subarray(Number(range?.match(/\d+/) ?? 0)));
  });
  vi.stubEnv("TRACESCOPE_NUGET_FEED", `${origin}/index.json`);
  vi.stubEnv("TRACESCOPE_CUDA_ENDPOINT", origin);
  vi.stubEnv("TRACESCOPE_CACHE", scratchFolder());
  vi.stubEnv("NO_PROXY", "127.0.0.1");
  onTestFinished(() => vi.unstubAllEnvs());
  const pin = ({ content }, at) => ({ ...CUDA_ARCHIVES[at], bytes: content.length, sha256: sha256(content) });
  return { archives: packed.map(pin), requests };
}

function expectInstalled() {
  const read = (file) => readFileSync(path.join(cudaFolder(), file), "utf8");
  expect(LIBRARIES.map(read)).toEqual(LIBRARIES.map((file) => `bytes of ${file}`));
  const others = readdirSync(cudaFolder()).filter((file) => !LIBRARIES.includes(file.replace(/\.9$/, "")));
  expect(others).toEqual(["libonnxruntime.so.1"]);
}

test("the pinned provider is the one that the installed onnxruntime-node names", () => {
  const { name, versions } = metadata.packages["nuget:linux/x64:cuda12"];
  expect(versions).toEqual([{ feed: "nuget", version: CUDA_PROVIDER.version }]);
  expect(name.toLowerCase()).toBe(CUDA_PROVIDER.name);
});

describe.runIf(process.platform === "linux" && process.arch === "x64")("CUDA", () => {
  test("is announced, downloaded once, and put where the engine will load it", async () => {
    const { archives, requests } = await startMirror();
    const approve = vi.fn(AGREES.approve);
    expect(cudaEnvironment("exact")).not.toHaveProperty("LD_LIBRARY_PATH");
    await Promise.all([downloadCuda(archives, { approve }), downloadCuda(archives, AGREES)]);
    expect(await setUpCuda({ approve })).toContain("driver");

    expect(approve.mock.calls).toMatchObject([[{ bytes: archives.reduce((sum, { bytes }) => sum + bytes, 0) }]]);
    expect(requests).toHaveLength(archives.length);
    expectInstalled();
    expect(cudaEnvironment("exact").LD_LIBRARY_PATH.split(":")[0]).toBe(cudaFolder());
  });

  test("gets back only what it has lost", async () => {
    const { archives, requests } = await startMirror();
    await downloadCuda(archives, AGREES);
    rmSync(path.join(cudaFolder(), "libcurand.so.10.9"));
    await downloadCuda(archives, AGREES);
    expect(requests.slice(archives.length)).toMatchObject([{ url: expect.stringContaining("libcurand") }]);
    expectInstalled();
  });

  test("resumes a download that was cut off", async () => {
    const { archives, requests } = await startMirror((response, bytes) =>
      response.end(requests.length === 2 ? bytes.subarray(0, 100) : bytes),
    );
    await downloadCuda(archives, AGREES);
    expect(requests[2]).toEqual({ url: requests[1].url, range: "bytes=100-" });
    expectInstalled();
  });

  test.each([0, 1])("keeps nothing of archive %i when it is not the pinned one", async (at) => {
    const { archives } = await startMirror();
    const other = { ...archives[at], sha256: CUDA_ARCHIVES[at].sha256 };
    await expect(downloadCuda([other], AGREES)).rejects.toThrow(`${other.name} does not match its hash`);
    expect(readdirSync(cudaFolder())).toEqual([]);
  });

  test("keeps its download where tar is missing", async () => {
    const { archives, requests } = await startMirror();
    const { PATH } = process.env;
    vi.stubEnv("PATH", scratchFolder());
    await expect(downloadCuda(archives, AGREES)).rejects.toThrow("It takes tar and xz.");
    vi.stubEnv("PATH", PATH);
    await downloadCuda(archives, AGREES);
    expect(requests).toHaveLength(archives.length);
    expectInstalled();
  });
});
