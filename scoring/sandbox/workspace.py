"""Names the folder in which a container builds and tests a program.

The models need this name, so it is kept apart from the modules that import the Docker SDK, which is slow
to load.
"""

WORKSPACE = "/workspace"
