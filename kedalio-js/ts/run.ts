/** `Run`: one agent of a team, with its calls, money and inbox. */

import { budget, CHILD_KEYS, runSpec } from "./commands.js";
import { type Place, PLACE_KEYS, placeWire } from "./context.js";
import { type Driver, patience, type WaitOptions } from "./driver.js";
import { mail } from "./mail.js";
import type * as options from "./options.js";
import type { Actor, Budget, Mail, RunState } from "./records.js";
import { Ruling } from "./ruling.js";
import * as values from "./values.js";
import { type Money, optional, text } from "./values.js";
import { wire } from "./wire.js";

interface View extends Record<"brief" | "spent" | "held" | "available" | "started_at", string> {
  parent: string | null;
  state: RunState;
  summary: string | null;
  budget: Omit<Budget, "deadline"> & { deadline: string };
  ended_at: string | null;
}

const CALL_KEYS = ["id", ...PLACE_KEYS];
const OUTCOMES = ["done", "failed", "out_of_budget"];

/**
 * One agent of a team. Its properties are always current.
 *
 * Repeating a command with the same `key` or `id` changes nothing; with other content it throws
 * `ConflictError`. A command that takes `by` is the owner's, unless it names a run above this one.
 */
export class Run {
  readonly #driver: Driver;
  readonly #id: string;
  readonly #slot: number;

  private constructor(driver: Driver, id: string) {
    this.#driver = driver;
    this.#id = id;
    this.#slot = driver.slot(id);
    driver.handles.set(id, this);
  }

  /** @internal */
  static of(driver: Driver, id: string): Run {
    return (driver.handles.get(id) as Run | undefined) ?? new Run(driver, id);
  }

  /** @internal */
  static actor(driver: Driver, name: string): Actor {
    return name === "owner" ? name : Run.of(driver, name);
  }

  /** @internal The core's name for the option `by`. */
  static nameOf(driver: Driver, by: unknown = "owner"): string {
    if (typeof by === "string") return values.choice("by", by, ["owner"]);
    if (typeof by !== "object" || !by || !(#id in by)) {
      throw values.wrongType("by", 'a Run or "owner"', by);
    }
    if (by.#driver !== driver) throw values.badValue("by", `${by.#id} is of another Team object`);
    return by.#id;
  }

  /** @internal */
  get driver(): Driver {
    return this.#driver;
  }

  /**
   * Starts a child out of this run's budget, or throws `LimitError`. By default the child gets a
   * share of the money, may start no others (`agents` is 1), and works where this run does.
   */
  start(brief: string, options?: options.ChildOptions): Run {
    const given = values.options(options, CHILD_KEYS);
    const spec = runSpec(brief, given, () => this.worktree);
    const child = { ...spec, key: optional("key", given.key, text) };
    const id = this.#driver.command("start_child", { parent: this.#id, child });
    return Run.of(this.#driver, id as string);
  }

  /** Decides a call that the run is about to make. "ask" and "serious" open a request. */
  call(tool: string, input: object, options?: options.CallOptions): Ruling {
    const given = values.options(options, CALL_KEYS);
    const [name, fields, place] = [text("tool", tool), wire("input", input), placeWire(given)];
    const id = this.#idOr(given.id);
    const ruling = this.#driver.use((team, now) =>
      team.call(now, this.#slot, id, name, fields, place),
    );
    return new Ruling(this.#driver, ruling);
  }

  /** What the run's rules alone say to a call. It opens no request. */
  check(tool: string, input: object, place?: Place): Ruling {
    const where = placeWire(values.options(place, PLACE_KEYS, "place"));
    const [name, fields] = [text("tool", tool), wire("input", input)];
    const ruling = this.#driver.use((team, now) =>
      team.check(now, this.#slot, name, fields, where),
    );
    return new Ruling(this.#driver, ruling);
  }

  /** Reserves the most that a model call can cost, or throws `LimitError`. Gives the hold's id. */
  hold(max: Money, options?: options.IdOptions): string {
    const amount = values.moneyText("max", max);
    const id = this.#idOr(values.options(options, ["id"]).id);
    this.#driver.use((team, now) => team.hold(now, this.#slot, id, amount));
    return id;
  }

  /** Books a cost, even past the budget or the run's end, and settles the hold `id`. */
  spend(cost: Money, options?: options.SpendOptions): void {
    const { id, estimate = false } = values.options(options, ["id", "estimate"]);
    const fields = {
      cost: values.money("cost", cost),
      estimate: values.flag("estimate", estimate),
    };
    this.#command("spend", { id: this.#idOr(id), ...fields });
  }

  /**
   * After a refused hold, waits while money may come back, and says whether it did. If none can,
   * the run ends as out of budget.
   */
  async waitForMoney(needs: Money, options?: WaitOptions): Promise<boolean> {
    await this.#wait("await_money", { needs: values.money("needs", needs) }, options);
    return !this.#isWaiting() && this.isLive;
  }

  /** Adds to the run's cost, or gives it a later deadline. */
  fund(options: options.FundOptions): void {
    this.#extend("fund", options);
  }

  /** Funds a run that ran out of money or time, and restarts it. */
  resume(options?: options.FundOptions): void {
    this.#extend("resume", options);
  }

  /** Puts a message in this run's inbox. */
  send(message: string, options?: options.SendOptions): void {
    const { by, key } = values.options(options, ["by", "key"]);
    const fields = { text: text("message", message), key: optional("key", key, text) };
    this.#driver.command("send", { by: Run.nameOf(this.#driver, by), to: this.#id, ...fields });
  }

  /** Takes every message out of the inbox, oldest first. */
  read(): Mail[] {
    const inbox = this.#driver.use((team, now) => team.readInbox(now, this.#id));
    return mail(this.#driver, JSON.parse(inbox));
  }

  /** Waits until there is a message, or nobody is left who could write. Then reads it. */
  async waitForMail(options?: WaitOptions): Promise<Mail[]> {
    await this.#wait("await_mail", {}, options);
    return this.read();
  }

  /** Ends the agent's turn: it goes on with a message, waits for children, or is done. */
  rest(summary?: string): void {
    this.#command("rest", { summary: optional("summary", summary, text) });
  }

  /** Ends the run, and gives its unused money back. Its children go on. */
  finish(summary?: string, options?: options.FinishOptions): void {
    const { outcome = "done" } = values.options(options, ["outcome"]);
    const end = values.choice("outcome", outcome, OUTCOMES);
    this.#command("finish", { outcome: end, summary: optional("summary", summary, text) });
  }

  /** Stops the run and everything below it. */
  stop(summary?: string, options?: options.ByOptions): void {
    const by = Run.nameOf(this.#driver, values.options(options, ["by"]).by);
    this.#command("stop", { by, summary: optional("summary", summary, text) });
  }

  /** Its name, by which a restored team finds it again. */
  get id(): string {
    return this.#id;
  }

  /** What it is to do. */
  get brief(): string {
    return this.#view().brief;
  }

  /** The run that started it. */
  get parent(): Run | null {
    const { parent } = this.#view();
    return parent === null ? null : Run.of(this.#driver, parent);
  }

  /** Where it works. */
  get worktree(): string {
    return (this.#driver.query("context", this.#id) as { worktree: string }).worktree;
  }

  /** Whether it is "working" or "waiting", or the name of its end. */
  get state(): RunState {
    return this.#view().state;
  }

  /** Whether it has not ended. */
  get isLive(): boolean {
    return ["queued", "working", "waiting"].includes(this.state);
  }

  /** What it said at its end, or why it was ended. */
  get summary(): string | null {
    return this.#view().summary;
  }

  /** The limits of its subtree. */
  get budget(): Budget {
    const { budget } = this.#view();
    return { ...budget, deadline: new Date(budget.deadline) };
  }

  /** What its subtree has spent. */
  get spent(): Money {
    return this.#view().spent;
  }

  /** What its subtree holds for calls in flight. */
  get held(): Money {
    return this.#view().held;
  }

  /** Its cost, less its own spend and holds, less its children's shares. */
  get available(): Money {
    return this.#view().available;
  }

  get startedAt(): Date {
    return new Date(this.#view().started_at);
  }

  get endedAt(): Date | null {
    return values.optionalDate(this.#view().ended_at);
  }

  /** Its unread messages, which stay until `read` takes them. */
  get inbox(): Mail[] {
    return mail(this.#driver, this.#driver.query("inbox", this.#id));
  }

  /** Its id. */
  toJSON(): string {
    return this.#id;
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    const { state, available } = this.#view();
    return `<Run ${this.#id}: ${state}, $${available} available>`;
  }

  #view(): View {
    return this.#driver.query("run", this.#id) as View;
  }

  #command(type: string, fields: object): void {
    this.#driver.command(type, { run: this.#id, ...fields });
  }

  #idOr(id: unknown): string {
    return optional("id", id, text) ?? this.#driver.newId();
  }

  #extend(type: string, options: unknown): void {
    const given = values.options(options, ["cost", "deadline", "by", "key"]);
    const extension = { ...budget(given), key: optional("key", given.key, text) };
    this.#command(type, { by: Run.nameOf(this.#driver, given.by), extension });
  }

  #isWaiting(): boolean {
    return this.#driver.query("awaited", this.#id) !== null;
  }

  #wait(type: string, fields: object, options: unknown): Promise<void> {
    const limits = patience(options);
    this.#command(type, fields);
    return this.#driver.wait(() => !this.#isWaiting(), limits);
  }
}
