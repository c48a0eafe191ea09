/** What `ask continue` takes. It is not an operation, as the editor shows its replies while they are written. */
import * as z from "zod";
import { type SettingName, SETTINGS } from "../../protocol/continuing";
import { field } from "../../session/field";
import { fileInput, forceInput, lensInput, traceInput } from "../../session/inputs";

function buildSetting(name: SettingName) {
  const { meaning, byDefault, accepts, rule } = SETTINGS[name];
  return field(z.number().refine(accepts, `It must be ${rule}.`).optional(), meaning, { blank: String(byDefault) });
}

const isAtMostOne = (...values: unknown[]) =>
  values.filter((value) => value !== undefined && value !== false).length <= 1;

export const continueInput = z
  .strictObject({
    ...fileInput,
    out: field(z.string().min(1).optional(), "also write the longer traces to a .jsonl file. Run again, it resumes", {
      usage: "--out <file>",
    }),
    ...forceInput,
    anew: field(z.boolean().optional(), "regenerate the last reply"),
    message: field(z.string().optional(), "add this user's message, and reply to it"),
    asMessage: field(z.boolean().optional(), "reply to each bare text as to a user's message"),
    steer: field(z.string().min(1).optional(), "add this probe's direction at the hook", {
      usage: "--steer <file|name>",
    }),
    steerFeature: field(z.int().min(0).optional(), "add this feature's direction at the hook", {
      usage: "--steer-feature <index>",
    }),
    strength: buildSetting("strength"),
    temperature: buildSetting("temperature"),
    topP: buildSetting("topP"),
    maxTokens: buildSetting("maxTokens"),
    samples: buildSetting("samples"),
    seed: buildSetting("seed"),
    ...traceInput,
    ...lensInput,
  })
  .refine(
    ({ anew, message, asMessage }) => isAtMostOne(anew, message, asMessage),
    "Give only one of --anew, --message and --as-message.",
  )
  .refine(
    ({ steer, steerFeature, probes }) => isAtMostOne(steer, steerFeature ?? probes),
    "--steer takes the place of --steer-feature and --probe.",
  )
  .refine(
    ({ strength, steer, steerFeature }) => strength === undefined || (steer ?? steerFeature) !== undefined,
    "--strength needs --steer or --steer-feature.",
  );

export type ContinueInput = z.output<typeof continueInput>;
