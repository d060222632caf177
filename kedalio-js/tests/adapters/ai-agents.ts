/** Agents of the AI SDK with a real shell, on each provider's real package. */

import { exec } from "node:child_process";
import { promisify } from "node:util";

import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { isStepCount, tool } from "ai";
import { z } from "zod";

import { KEY, type Provider } from "./provider.ts";

const client = (url: string) => ({ baseURL: `${url}/v1`, apiKey: KEY });

export const MODELS = {
  anthropic: (url: string, id = "claude-sonnet-5-6") => createAnthropic(client(url))(id),
  responses: (url: string) => createOpenAI(client(url))("gpt-6.2-sol"),
  chat: (url: string, id = "gpt-4.1") => createOpenAI(client(url)).chat(id),
};

export function shellIn(cwd: string) {
  return tool({
    inputSchema: z.object({ command: z.string() }),
    execute: async ({ command }) => (await promisify(exec)(command, { cwd })).stdout,
  });
}

export function settingsFor(
  provider: Provider,
  work: string,
  api: keyof typeof MODELS = "anthropic",
) {
  const model = MODELS[api](provider.url);
  return { model, tools: { Bash: shellIn(work) }, stopWhen: isStepCount(50) };
}

/** Reads a stream to its end, and throws its error. */
export async function drain(result: { stream: AsyncIterable<{ type: string; error?: unknown }> }) {
  for await (const part of result.stream) if (part.type === "error") throw part.error;
}
