"""Names the folder in which a container builds and tests a program.

The models need this name, so it is kept apart from the modules that import Docker's slow client.
"""

WORKSPACE = "/workspace"
