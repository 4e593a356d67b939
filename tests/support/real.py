"""Where the real results are, and the ids of the real runs and tasks that tests use."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"

# The real results hold a full archive of this run. Every site has its published figures.
RUN = "20260507_mini-v2.2.6_gpt-5-5-high"
SONNET = "20260429_mini-v2.2.6_sonnet-4-6"

# These tasks are in the packaged catalogue, so tests can use them without the real results.
GRON = "tomnomnom__gron.88a6234"
SEQTK = "lh3__seqtk.94e7070"
CMATRIX = "abishekvashok__cmatrix.5c082c6"
