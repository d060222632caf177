/** Describes a model call to the meter, and what its response has used. */

import { createHash, randomUUID } from "node:crypto";

import type { CallOptions, Generated, Message, MessagePart, ProviderOptions } from "./types.js";

/** A `Part` of the meter's `Description`. */
interface Piece {
  kind: "text" | "image" | "thinking" | "other";
  content: unknown;
  seal?: string | undefined;
  /** Whether its size can change between calls. It is then counted anew, beside the turns. */
  mayChange?: true;
}

type File = Pick<Extract<MessagePart, { type: "file" }>, "data" | "mediaType">;

/** Where providers put the encrypted form of a model's thinking. */
const SEALS = ["signature", "redactedData", "reasoningEncryptedContent", "thoughtSignature"];

export function description(model: string, call: CallOptions, outputTokens?: number): string {
  const { tools = [], toolChoice, responseFormat, reasoning, providerOptions } = call;
  const pieces = call.prompt.flatMap(messagePieces);
  const changing = pieces.filter((piece) => piece.mayChange);
  const described = {
    model,
    settings: { toolChoice, responseFormat, reasoning, providerOptions },
    frame: [...tools.map(text), ...changing.map(({ kind }) => ({ kind, content: randomUUID() }))],
    turns: pieces.filter((piece) => !piece.mayChange),
    output_tokens: outputTokens,
  };
  // A tool's output may be cut in the middle of a character.
  const mended = (_: string, value: unknown): unknown =>
    typeof value === "string" ? value.toWellFormed() : value;
  return JSON.stringify(described, mended);
}

function text(content: unknown): Piece {
  return { kind: "text", content };
}

function messagePieces(message: Message): Piece[] {
  if (message.role === "system") return [text(message)];
  const { content, ...head } = message;
  return [text(head), ...content.flatMap((part) => partPieces(part, message.role))];
}

function partPieces(part: MessagePart, role: Message["role"]): Piece[] {
  switch (part.type) {
    case "text":
    case "tool-call":
    case "tool-approval-response":
      return [text(part)];
    case "reasoning":
      return [{ kind: "thinking", content: part.text, seal: sealOf(part.providerOptions) }];
    case "file":
      return filePieces(part);
    case "custom":
      // The package's own note on a streamed response, which it does not send.
      if (part.kind === "anthropic.message_start") return [];
      break;
    case "tool-result": {
      // The result of a provider's own tool can be encrypted, or only named.
      if (role === "assistant") break;
      if (part.output.type !== "content") return [text(part)];
      const { value, ...output } = part.output;
      const pieces = value.flatMap((item): Piece[] => {
        if (item.type === "file") return filePieces(item);
        return [{ kind: item.type === "text" ? "text" : "other", content: item }];
      });
      return [text({ ...part, output }), ...pieces];
    }
  }
  return [{ kind: "other", content: part.type }];
}

function filePieces({ data, ...rest }: File): Piece[] {
  if (data.type === "text") return [text(rest), text(data.text)];
  const kind = /^image(\/|$)/.test(rest.mediaType) ? "image" : "other";
  if (data.type === "data" && rest.mediaType === "text/plain") {
    const bytes = typeof data.data === "string" ? Buffer.from(data.data, "base64") : data.data;
    return [text(rest), text(new TextDecoder().decode(bytes))];
  }
  if (data.type !== "data")
    return [text({ ...rest, data }), { kind, content: null, mayChange: true }];
  return [text(rest), { kind, content: createHash("sha256").update(data.data).digest("hex") }];
}

export function sealOf(metadata: ProviderOptions): string | undefined {
  const found = Object.values(metadata ?? {}).flatMap((fields) =>
    SEALS.map((name) => fields[name]),
  );
  return found.find((seal) => typeof seal === "string");
}

/** The JSON of the meter's `ReportedUsage`, or nothing for a response that was cut short. */
export function reportedUsage(
  { usage, finishReason }: Pick<Generated, "usage" | "finishReason">,
  seals: Iterable<string>,
): string | undefined {
  const { inputTokens: input, outputTokens: output } = usage;
  // Anthropic's package then gives the counts from the start of the response.
  if (finishReason.unified === "interrupted") return undefined;
  if (input.total === undefined || output.total === undefined) {
    return finishReason.unified === "error" ? undefined : JSON.stringify({ input: 0, output: 0 });
  }
  const raw = (usage.raw ?? {}) as {
    cache_creation?: { ephemeral_1h_input_tokens?: number } | null;
    inference_geo?: string | null;
  };
  return JSON.stringify({
    input: input.total,
    output: output.total,
    cache_read: input.cacheRead,
    cache_write: input.cacheWrite,
    cache_write_1h: raw.cache_creation?.ephemeral_1h_input_tokens,
    is_regional: !["", "global", "not_available"].includes(raw.inference_geo ?? ""),
    seals: [...seals],
  });
}
