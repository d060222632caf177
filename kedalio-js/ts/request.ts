/** `Request`: a tool call that waits for an ancestor's or the owner's answer. */

import { type Driver, patience, type WaitOptions } from "./driver.js";
import type { AnswerOptions } from "./options.js";
import type { Actor, Answer, Handover, Reason, RequestState } from "./records.js";
import { Run } from "./run.js";
import * as values from "./values.js";

interface View {
  run: string;
  call: { tool: string; input: Record<string, unknown> };
  serious: boolean;
  reasons: Reason[];
  state: RequestState;
  holder: string;
  due: string | null;
  note: string | null;
  closing: { by?: string | null } | null;
  trail: (Omit<Handover, "at" | "holder"> & { at: string; holder: string })[];
}

/**
 * A call that its run's own rules do not allow. Its properties are always current.
 *
 * It goes to the nearest ancestor whose rules allow it, climbs when that one is silent, and reaches
 * the owner last. The call may run only once the state is "allowed".
 */
export class Request {
  readonly #driver: Driver;
  readonly #id: string;

  private constructor(driver: Driver, id: string) {
    this.#driver = driver;
    this.#id = id;
    driver.handles.set(id, this);
  }

  /** @internal */
  static of(driver: Driver, id: string): Request {
    return (driver.handles.get(id) as Request | undefined) ?? new Request(driver, id);
  }

  /**
   * Answers as its holder or as the owner. The first answer stands.
   *
   * "allow" covers this call, "session" the same call until the run ends, and "deny" the same call
   * for ten minutes.
   */
  answer(answer: Answer, options?: AnswerOptions): void {
    const { by, note, passkey } = values.options(options, ["by", "note", "passkey"]);
    const credential = values.optional("passkey", passkey, values.text);
    this.#driver.command("answer", {
      by: Run.nameOf(this.#driver, by),
      request: this.#id,
      answer: values.choice("answer", answer, ["allow", "session", "deny"]),
      note: values.optional("note", note, values.text),
      passkey: credential ? { request: this.#id, credential } : null,
    });
  }

  /** Sends it on from its holder, without waiting for the time-out. */
  passUp(options: { readonly by: Run; readonly note?: string | undefined }): void {
    const { by, note } = values.options(options, ["by", "note"]);
    this.#driver.command("pass_up", {
      by: Run.nameOf(this.#driver, by ?? null),
      request: this.#id,
      note: values.optional("note", note, values.text),
    });
  }

  /** Waits until it ends or the time-out passes, and says whether the call may run. */
  async wait(options?: WaitOptions): Promise<boolean> {
    await this.#driver.wait(() => this.state !== "pending", patience(options));
    return this.state === "allowed";
  }

  /** Its name, by which a restored team finds it again. */
  get id(): string {
    return this.#id;
  }

  /** The run that asks. */
  get run(): Run {
    return Run.of(this.#driver, this.#view().run);
  }

  /** The tool that it wants to use. */
  get tool(): string {
    return this.#view().call.tool;
  }

  /** The tool's exact input. */
  get input(): Record<string, unknown> {
    return this.#view().call.input;
  }

  /** Whether allowing it takes the owner's passkey. */
  get serious(): boolean {
    return this.#view().serious;
  }

  /** Why the run's rules did not allow it. */
  get reasons(): Reason[] {
    return this.#view().reasons;
  }

  /** Whether it still waits, or how it ended. */
  get state(): RequestState {
    return this.#view().state;
  }

  /** Who has it, or had it last. */
  get holder(): Actor {
    return Run.actor(this.#driver, this.#view().holder);
  }

  /** When it climbs or lapses, if its holder stays silent. */
  get due(): Date | null {
    return values.optionalDate(this.#view().due);
  }

  /** What the agent is told along with its end. */
  get note(): string | null {
    return this.#view().note;
  }

  /** Who answered, if anyone did. */
  get answeredBy(): Actor | null {
    const by = this.#view().closing?.by;
    return by ? Run.actor(this.#driver, by) : null;
  }

  /** Every holder so far. */
  get trail(): Handover[] {
    return this.#view().trail.map(({ at, holder, cause, text, note }) => ({
      at: new Date(at),
      holder: Run.actor(this.#driver, holder),
      cause,
      text,
      note,
    }));
  }

  /** Its id. */
  toJSON(): string {
    return this.#id;
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    const { call, state, holder } = this.#view();
    return `<Request ${this.#id} for ${JSON.stringify(call.tool)}: ${state}, with ${holder}>`;
  }

  #view(): View {
    return this.#driver.query("request", this.#id) as View;
  }
}
