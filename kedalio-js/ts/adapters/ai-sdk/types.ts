/** The AI SDK's types for a provider's model, as the package `ai` alone gives them. */

import type { wrapLanguageModel } from "ai";

export type Model = ReturnType<typeof wrapLanguageModel>;
export type CallOptions = Parameters<Model["doGenerate"]>[0];
export type Generated = Awaited<ReturnType<Model["doGenerate"]>>;
export type StreamPart =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part>
    ? Part
    : never;
export type ProviderOptions = CallOptions["providerOptions"];
export type Message = CallOptions["prompt"][number];
export type MessagePart = Exclude<Message["content"], string>[number];
