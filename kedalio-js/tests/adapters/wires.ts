/** One reply in the forms of Anthropic's API and of OpenAI's two. */

export type ToolCall = [tool: string, input: object];

export interface Reply {
  id: string;
  model: string;
  /** With none, the model says "Done." */
  call: ToolCall | undefined;
  /** Its encrypted thinking. */
  seal: string | undefined;
  input: number;
  cached: number;
  output: number;
}

interface Wire {
  whole(reply: Reply): object;
  events(reply: Reply): object[];
}

const DONE = "Done.";

const messages = {
  whole: ({ id, model, call, seal, input, cached, output }: Reply) => ({
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(seal ? [{ type: "thinking", thinking: "", signature: seal }] : []),
      call
        ? { type: "tool_use", id: `toolu_${id}`, name: call[0], input: call[1] }
        : { type: "text", text: DONE },
    ],
    stop_reason: call ? "tool_use" : "end_turn",
    usage: { input_tokens: input, cache_read_input_tokens: cached, output_tokens: output },
  }),
  events(reply: Reply): object[] {
    const { content, stop_reason, usage, ...head } = messages.whole(reply);
    const [empty, delta] = reply.call
      ? [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(reply.call[1]) }]
      : [{ text: "" }, { type: "text_delta", text: DONE }];
    const message = { ...head, content: [], usage: { ...usage, output_tokens: 1 } };
    return [
      { type: "message_start", message },
      ...content.flatMap((block, index) => {
        const [unfilled, filling] =
          "signature" in block
            ? [{ signature: "" }, { type: "signature_delta", signature: block.signature }]
            : [empty, delta];
        return [
          { type: "content_block_start", index, content_block: { ...block, ...unfilled } },
          { type: "content_block_delta", index, delta: filling },
          { type: "content_block_stop", index },
        ];
      }),
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
};

const responses = {
  whole: ({ id, model, call, seal, input, cached, output }: Reply) => ({
    id: `resp_${id}`,
    created_at: 1,
    model,
    output: [
      ...(seal
        ? [{ type: "reasoning", id: `rs_${id}`, summary: [], encrypted_content: seal }]
        : []),
      call
        ? {
            type: "function_call",
            id: `fc_${id}`,
            call_id: `call_${id}`,
            name: call[0],
            arguments: JSON.stringify(call[1]),
            status: "completed",
          }
        : {
            type: "message",
            id: `msg_${id}`,
            role: "assistant",
            content: [{ type: "output_text", text: DONE, annotations: [] }],
          },
    ],
    usage: {
      input_tokens: input + cached,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
    },
  }),
  events(reply: Reply): object[] {
    const response = responses.whole(reply);
    const [kind, delta] = reply.call
      ? ["function_call_arguments", JSON.stringify(reply.call[1])]
      : ["output_text", DONE];
    return [
      { type: "response.created", response: { ...response, output: [], usage: null } },
      ...response.output.flatMap((item, index) => {
        const at = { output_index: index, item_id: item.id };
        return [
          { type: "response.output_item.added", ...at, item },
          ...(item.type === "reasoning" ? [] : [{ type: `response.${kind}.delta`, ...at, delta }]),
          { type: "response.output_item.done", ...at, item },
        ];
      }),
      { type: "response.completed", response },
    ];
  },
};

const chat = {
  whole({ id, model, call, input, cached, output }: Reply) {
    const made = call && { name: call[0], arguments: JSON.stringify(call[1]) };
    const message = made
      ? { tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: made }] }
      : { content: DONE };
    return {
      id,
      model,
      choices: [{ index: 0, message, finish_reason: call ? "tool_calls" : "stop" }] as const,
      usage: {
        prompt_tokens: input + cached,
        prompt_tokens_details: { cached_tokens: cached },
        completion_tokens: output,
      },
    };
  },
  events(reply: Reply): object[] {
    const { choices, usage, ...head } = chat.whole(reply);
    const [{ message, finish_reason }] = choices;
    const steps = [{ delta: { role: "assistant" } }, { delta: {} }, { delta: message }];
    const chunks = [...steps, { delta: {}, finish_reason }];
    return [
      ...chunks.map((step) => ({ ...head, choices: [{ index: 0, ...step }] })),
      { ...head, choices: [], usage },
    ];
  },
};

export const WIRES: Record<string, Wire> = {
  "/v1/messages": messages,
  "/v1/responses": responses,
  "/v1/chat/completions": chat,
};
