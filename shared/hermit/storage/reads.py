"""One call's view of the table.

Use cases ask for items one by one, as their rules unfold. An instance remembers which keys calls
about the same thing went on to need, and fetches them all with the first. Only keys are remembered:
every verdict rests on items that this call has read.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Sequence

from hermit.storage.items import Item, Key
from hermit.storage.table import Table

_MAX_KEYS = 50_000
_MAX_KEYS_PER_TOPIC = 2000


class Hints:
    def __init__(self) -> None:
        self._topics: OrderedDict[Hashable, set[Key]] = OrderedDict()
        self._count = 0
        self._lock = threading.Lock()

    def suggest(self, topic: Hashable) -> set[Key]:
        with self._lock:
            return set(self._topics.get(topic, ()))

    def learn(self, topic: Hashable, keys: Iterable[Key]) -> None:
        with self._lock:
            known = self._topics.setdefault(topic, set())
            self._count -= len(known)
            if len(known) > _MAX_KEYS_PER_TOPIC:
                known.clear()
            known.update(keys)
            self._topics.move_to_end(topic)
            self._count += len(known)
            while self._count > _MAX_KEYS:
                self._count -= len(self._topics.popitem(last=False)[1])


class Reads:
    def __init__(self, table: Table, hints: Hints) -> None:
        self._table = table
        self._hints = hints
        self._topic: Hashable = None
        self._learned: set[Key] = set()
        self._wanted: set[Key] = set()
        self._items: dict[Key, Item | None] = {}

    def prefetch_for(self, topic: Hashable) -> None:
        """Expects what this topic needed before, and credits it with what is read from here on."""
        self._topic, self._learned = topic, set()
        self.expect(self._hints.suggest(topic))

    def expect(self, keys: Iterable[Key]) -> None:
        """Has these ride along with the next read."""
        self._wanted.update(keys)

    def get(self, key: Key) -> Item | None:
        return self.get_many([key])[0]

    def get_many(self, keys: Sequence[Key]) -> list[Item | None]:
        if self._topic is not None and not self._learned.issuperset(keys):
            self._learned.update(keys)
            self._hints.learn(self._topic, keys)
        if any(key not in self._items for key in keys):
            missing = self._wanted.union(keys).difference(self._items)
            found = self._table.get_many(missing)
            self._items.update({key: found.get(key) for key in missing})
            self._wanted.clear()
        return [self._items[key] for key in keys]

    def expire(self) -> None:
        """Forgets what was read. The next read fetches it all again, in one trip."""
        self._wanted.update(self._items)
        self._items.clear()
