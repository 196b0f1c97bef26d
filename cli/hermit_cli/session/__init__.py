"""What an agent's host runs at the start of a session and during the work.

Most runs are for a tool call that has nothing to deliver. Whatever only a delivery needs (the network,
git, redaction) is therefore imported by `delivering`, and that only when there is something to ask for.
"""
