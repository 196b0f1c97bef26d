"""Runs in Hermes's own Python: one JSON call a line, carried out by its loader, manager and agent.

With a prompt as its argument, it holds that one conversation instead.
"""

import json
import os
import sys


def stay_on_loopback(event, arguments):
    """Hermes has no switch for its look-ups of model catalogues, so they are stopped before they start."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect"):
        host = arguments[1][0] if event == "socket.connect" else arguments[0]
        if host not in ("127.0.0.1", "localhost"):
            raise OSError("The tests reach loopback only.")


class Session:
    def __init__(self):
        self.told = []

    def discover(self):
        from plugins.memory import list_memory_provider_names, load_memory_provider

        return "hermit" in list_memory_provider_names() and load_memory_provider("hermit").is_available()

    def start(self, **context):
        from agent.memory_manager import MemoryManager
        from plugins.memory import load_memory_provider
        from tools.memory_tool import MemoryStore

        self.manager, self.store = MemoryManager(), MemoryStore()
        self.store.load_from_disk()
        self.manager.add_provider(load_memory_provider("hermit"))
        callbacks = {"status_callback": self.told.append, "warning_callback": self.told.append}
        self.manager.initialize_all("session-1", **{"platform": "cli"} | callbacks | context)

    def turn(self, message, answer="Done."):
        """The calls that Hermes makes around one turn. Returns what it would add to the message."""
        from agent.memory_manager import build_memory_context_block

        self.manager.on_turn_start(1, message)
        recalled = build_memory_context_block(self.manager.prefetch_all(message))
        self.manager.sync_all(message, answer, messages=[{"role": "assistant", "content": answer}])
        self.manager.queue_prefetch_all(message)
        self.manager.flush_pending()
        return recalled

    def tool(self, name, /, **arguments):
        return json.loads(self.manager.handle_tool_call(name, arguments))

    def built_in(self, **arguments):
        """The built-in memory tool, mirrored. Returns once the mirror has done what it can."""
        from tools.memory_tool import memory_tool

        result = memory_tool(store=self.store, **arguments)
        assert json.loads(result)["success"], result
        self.manager.notify_memory_tool_write(result, arguments)
        self.manager.get_provider("hermit").shutdown()

    def notices(self):
        return self.told

    def converse(self, message):
        from run_agent import AIAgent

        url = os.environ["MODEL_URL"]
        model = {"base_url": url, "api_key": "none", "provider": "custom", "model": "stand-in"}
        agent = AIAgent(**model, enabled_toolsets=["file", "terminal", "memory"], quiet_mode=True)
        agent.run_conversation(message)
        agent.shutdown_memory_provider()


if __name__ == "__main__":
    sys.addaudithook(stay_on_loopback)
    # A proxy on loopback would get past the hook above.
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = "*"
    replies, sys.stdout, session = sys.stdout, sys.stderr, Session()
    if sys.argv[1:]:
        session.converse(sys.argv[1])
    for line in sys.stdin:
        name, arguments, keywords = json.loads(line)
        method = getattr(session, name, None) or getattr(session.manager, name)
        print(json.dumps(method(*arguments, **keywords), default=sorted), file=replies, flush=True)
