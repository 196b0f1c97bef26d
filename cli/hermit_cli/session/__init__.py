"""The engine behind `hermit hook`: an event in, a decision, an answer out. It knows no host.

Most runs are for a tool call with nothing to say. Whatever only a request needs (the network, git,
redaction) is therefore imported where it is used.
"""
