## Forms

bad-count = Write a whole number above zero, in digits alone.
more-settings = More settings
screen-name = “{ $name }”
settings-of = Settings of { $project }
error-back = Go back
error-sent-before = This form was already sent, so it was not repeated. Its token or address was shown only that once.
gone-assignment = This assignment is gone
gone-assignment-advice = It was deleted, unless the address is mistyped. The teams that it started stay.
gone-project = This project was removed. Its past teams stay.

## Asking first

replace-it = Replace { $name }
replace-first = Tick this to replace it, or choose another name.
replace-forge = The forge at { $url } has this name. Saving replaces its kind, its address and its token.
replace-account = An account for { $engine } has this name. Saving replaces its engine, its key and its data class.
replace-host = A host has this name. Its token stops working at once, and it is shut out until it has the new one.
replace-entry = The project already has this one. Saving replaces what it holds.
remove-price-warning = The model goes back to its built-in price. If it has none, its calls are refused.
remove-channel-warning = Nothing is sent there any more, not even the notifications that wait for it.

## A team's settings

team-settings = Model and limits
team-rules = Rules for this team
team-as-project = The project’s
team-deadline = Time to work
team-depth = Levels of agents
team-concurrent = Agents at work at once
team-tokens = Tokens, for models that cost nothing
team-agents = Agents in all
team-owner-wait = How long a request waits for you
team-effort = Effort
team-effort-default = As the engine chooses
team-effort-level = { $level ->
    [low] Low
    [medium] Medium
    [high] High
    [xhigh] Very high
   *[max] Maximum
}
team-agent-wait = How long a request waits for an agent
team-to-deadline = To the deadline
team-no-check = Run no check, not even the project’s
team-check-and-none = Untick this, or empty the check’s command.

## System

owner-rules = Rules for everything
owner-rules-about = What is asked or denied in every project
owner-rules-hint = They override every delegation in every project, and the strictest answer wins. Write one rule on each line.
host-lost-after = Lost after
host-lost-after-hint = How long it may be silent before its runs are lost.
price-cache-hour = Cache write, for an hour
price-search = One web search
price-window = Context window, in tokens
price-long-above = A long call has more input tokens than
price-long-input = Input of a long call
price-long-output = Output of a long call
price-long-cache-read = Cache read of a long call
price-is-long = Above { $tokens } input tokens:
price-cache-rates = Cache: { $read } read, { $write } written, { $hour } for an hour.

## MCP servers

mcp-servers = MCP servers
mcp-new = New MCP server
mcp-about = Servers whose tools the agents get. Adding one also allows its tools.
mcp-definition = Definition
mcp-definition-hint = One server’s object, as in .mcp.json. Write ${"{"}NAME{"}"} for a variable or a secret.
mcp-bad = Write one JSON object, with no keys but type, command, args, env, url and headers.
