import { expect, test, vi } from "vitest";
import { useProbe } from "../../src/extension/lenses/probe-files";
import { showingReport } from "../../src/extension/probes/show-report";

vi.mock("vscode", () => ({ workspace: { isTrusted: false } }));
vi.mock("vscode-languageclient/node", () => ({ ErrorCodes: {} }));
vi.mock("../../src/extension/operations/run", () => ({}));

test("an untrusted workspace's probe file is neither reported on nor added to the lens", async () => {
  const services = { server: { client: { sendRequest: vi.fn() } }, savedResults: { recallTraining: vi.fn() } };
  await expect(showingReport.start(services, { probe: "a.probe.json" })).rejects.toThrow("trusted workspace");
  await expect(useProbe(services, "a.probe.json")).rejects.toThrow("trusted workspace");
  expect(services.server.client.sendRequest).not.toHaveBeenCalled();
});
