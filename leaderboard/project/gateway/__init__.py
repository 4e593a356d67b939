"""The ASGI application through which `serve` runs Django, so that a request never waits in a thread.

Django runs in a few threads. Only a few requests may do costly work at once, such as making an uncached page,
and the right to do so is called a turn.

A request that would have to wait, for its body or for a turn, leaves Django by an exception. It waits in the
event loop, and is then run again from the start. So waiting requests never delay other requests, and Django
can still refuse a request before its body is stored.
"""
