## The question

connections-asks = { $agent } asks to connect to a host
connections-host = The host
connections-allow-run = Allow for this agent
connections-allow = Allow for the project
connections-notification = A program of { $run } was refused a connection, and asks for that host.

## Refused connections

connections-refused = Refused connections
connections-advice = Once you allow a host, the programs of this project’s agents can send anything to it.
connections-cause-rules = It was not allowed.
connections-cause-local = It is a local or private address that the project does not name.
connections-cause-name = The program asked that server for another name.
connections-cause-upload = The host is only for downloading packages.
connections-cause-file = No lock file names the file that was asked for.
