import chalk from "chalk";
import { Command } from "commander";
import { checkFeature } from "../../../analysis/features/index-features";
import { loadOutputHead, computeLogitEffects } from "../../../analysis/features/logit-effects";
import { computeFeatureProfile } from "../../../analysis/features/profile";
import { computeFeatureUsage } from "../../../analysis/features/usage";
import { formatScore } from "../../../analysis/wording";
import type { FeatureProfile, FeatureUsage, LogitEffects, Passage, WeighedToken } from "../../../protocol/features";
import { formatActivation, formatFigure, formatPercent, NONE, showOnOneLine } from "../../../protocol/wording";
import { buildAnalyserOptions, DOWNLOADS, withAnalyser } from "../../lens-options";
import { table } from "../../table";
import { note, printJson, printSections } from "../../terminal";
import { featureIndex, type FeatureOptions, indexFile, withFeatureOptions } from "./options";

const LONGEST_BAR = 40;

const command = new Command("show")
  .description("show a feature's page: its passages, firing rates, tokens, neighbours and weights")
  .argument("<feature>", "its index", featureIndex);

export const showCommand = withFeatureOptions(command, "of the strongest passages", 10).action(
  (feature: number, file: string, options: FeatureOptions) =>
    withAnalyser(buildAnalyserOptions(options), async (analyser) => {
      const { lens } = analyser;
      checkFeature(lens, feature);
      const set = await indexFile(analyser, file, options);
      const head = await loadOutputHead(lens, DOWNLOADS);
      const [profile, effects, usage] = await Promise.all([
        computeFeatureProfile(analyser, feature),
        computeLogitEffects(lens, head, feature),
        computeFeatureUsage(analyser, set, feature, { strongest: options.top }),
      ]);
      if (options.json) return printJson({ ...profile, effects, ...usage });
      const sections = [
        getHeading(profile),
        ...usageSections(usage),
        effectLines(effects),
        ...profileSections(profile),
      ];
      printSections(sections);
      usage.notes.forEach((message) => note(message));
    }),
);

function getHeading({ index, lens, descriptions }: FeatureProfile): string[] {
  const lines = descriptions.flatMap(({ text, source, note }) => [`${text} (${source})`, ...(note ? [note] : [])]);
  return [chalk.bold(showOnOneLine(`Feature ${index} of ${lens}`)), ...lines.map(showOnOneLine)];
}

function usageSections({ set, strongest, weaker, rates, histogram }: FeatureUsage): string[][] {
  if (strongest.length === 0) return [[showOnOneLine(`It fires in no trace of ${set}.`)]];
  const rows = rates.map(({ label, traces, ofTraces, ofTokens, meanPeak }) => [
    label ?? NONE,
    traces,
    formatPercent(ofTraces),
    formatPercent(ofTokens, 2),
    meanPeak === null ? NONE : formatActivation(meanPeak),
  ]);
  const counts = histogram.map(({ positive, negative, unlabelled }) => positive + negative + unlabelled);
  const bars = histogram.map(({ to }, bin) => [
    formatActivation(to),
    counts[bin],
    "▇".repeat(Math.ceil((LONGEST_BAR * counts[bin]) / Math.max(LONGEST_BAR, ...counts))),
  ]);
  return [
    passageLines("strongest passages", strongest),
    passageLines("a sample of weaker ones", weaker),
    table([["label", "traces", "fires in", "of tokens", "mean peak"], ...rows]),
    table([["peak up to", "traces", ""], ...bars]),
  ];
}

function passageLines(title: string, passages: readonly Passage[]): string[] {
  const rows = passages.map(({ activation, id, label, tokens }) => [
    formatActivation(activation),
    id,
    label ?? NONE,
    tokens.map((token) => (token.activation === activation ? `«${token.text}»` : token.text)).join(""),
  ]);
  return table([["peak", "id", "label", title], ...rows]);
}

function effectLines(effects: LogitEffects): string[] {
  if (!("promoted" in effects)) return [effects.note];
  const cells = ({ token, logit }: WeighedToken) => [`"${token}"`, formatScore(logit)];
  const rows = effects.promoted.map((token, at) => [...cells(token), ...cells(effects.suppressed[at])]);
  return [...table([["promotes", "", "suppresses", ""], ...rows]), chalk.dim(effects.note)];
}

function profileSections({ similar, probes }: FeatureProfile): string[][] {
  const neighbours = similar.map(({ index, cosine, description }) => [
    `#${index}`,
    formatFigure(cosine, 2),
    description,
  ]);
  return [
    table([["similar", "cosine", "description"], ...neighbours]),
    table([["probe", "weight", ""], ...probes.map(({ name, weight, note }) => [name, formatScore(weight), note])]),
  ];
}
