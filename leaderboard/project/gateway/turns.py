"""Limits how much costly work a web process does at once, and shares that work fairly among clients.

A turn is the right to do one piece of costly work, such as making a page that is not cached. An
"answer" here is a response, or the file that a download sends.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from enum import Enum, auto
from weakref import WeakValueDictionary

# The gateway keeps a request's TurnState under this key of the WSGI environment, which is `request.META`.
TURN_STATE = "leaderboard.turn_state"
MAX_WAIT_SECONDS = 10


class Work(Enum):
    """The kinds of costly work. Each has a queue of its own, so that no page waits behind a download."""

    PAGE = auto()
    DOWNLOAD = auto()
    LOGIN = auto()


# This many requests may do each kind of work at once. Python computes in one thread at a time, so more turns
# would get no more done. They would only take processor time from the quick requests that the cache serves.
# Pages get two turns, so that one slow page does not block every other uncached page.
_TURNS_BY_WORK = {Work.PAGE: 2, Work.DOWNLOAD: 1, Work.LOGIN: 1}


class TurnState(Enum):
    # The request has not asked for a turn yet. Every request starts in this state.
    NOT_ASKED = auto()
    GRANTED = auto()
    # The request waited too long behind requests from its own address.
    CLIENT_IS_BUSY = auto()
    # The request waited too long behind those of other clients.
    SITE_IS_BUSY = auto()


class TurnNeeded(BaseException):
    """Interrupts Django, so that the request can wait for a turn in the event loop.

    It is a BaseException because Django would catch an ordinary exception and answer with a 500.
    """

    def __init__(self, work: Work, client: str, cache_key: str | None) -> None:
        super().__init__()
        self.work = work
        self.client = client
        # Requests with the same key can share one answer. The key is None if the answer is not cached.
        self.cache_key = cache_key


class Turns:
    """The queues of one web process."""

    def __init__(self) -> None:
        self._site_queues = {work: asyncio.Semaphore(turns) for work, turns in _TURNS_BY_WORK.items()}
        self._client_queues = WeakValueDictionary[tuple[Work, str], asyncio.Semaphore]()
        self._answers_in_progress: dict[str, asyncio.Event] = {}

    async def wait_for_same_answer(self, need: TurnNeeded, deadline: float) -> bool:
        """Waits while another request makes the same answer, and returns whether there was such a request."""
        answer_is_ready = self._answers_in_progress.get(need.cache_key or "")
        if answer_is_ready is None:
            return False
        await asyncio.wait([asyncio.create_task(answer_is_ready.wait())], timeout=deadline - _now())
        return True

    @asynccontextmanager
    async def turn(self, need: TurnNeeded, deadline: float) -> AsyncIterator[TurnState]:
        """Waits for a turn, and holds it during the block.

        It yields GRANTED. If the deadline passes first, the block runs without a turn, and gets
        CLIENT_IS_BUSY or SITE_IS_BUSY.
        """
        client_queue = self._client_queues.setdefault(
            (need.work, need.client), asyncio.Semaphore(_TURNS_BY_WORK[need.work])
        )
        async with AsyncExitStack() as exit_stack:
            try:
                async with asyncio.timeout_at(deadline):
                    # A request must pass its client's own queue before it joins the site's. So a client that
                    # sends many requests at once cannot fill the site's queue.
                    state = TurnState.CLIENT_IS_BUSY
                    await exit_stack.enter_async_context(client_queue)
                    # From here on, requests for the same answer wait for this one (see
                    # `wait_for_same_answer`). If they could wait for it while it was still in its client's
                    # queue, one busy client would hold up everyone who wants that answer.
                    if need.cache_key and need.cache_key not in self._answers_in_progress:
                        self._answers_in_progress[need.cache_key] = asyncio.Event()
                        exit_stack.callback(self._end_answer, need.cache_key)
                    state = TurnState.SITE_IS_BUSY
                    await exit_stack.enter_async_context(self._site_queues[need.work])
                    state = TurnState.GRANTED
            except TimeoutError:
                pass
            yield state

    def _end_answer(self, cache_key: str) -> None:
        self._answers_in_progress.pop(cache_key).set()


def new_deadline() -> float:
    """Returns the event loop's time at which a request that starts to wait now is refused."""
    return _now() + MAX_WAIT_SECONDS


def _now() -> float:
    return asyncio.get_running_loop().time()
