"""The ASGI application through which `serve` runs Django, so that a request never waits in a thread.

Django runs in a few threads. A request that would have to wait, for its body or for its turn at costly work,
leaves Django by an exception. It waits in the event loop, and is then run again from the start. So any number
of waiting requests delay no other, and Django still refuses what it can before a body is stored.
"""
