"""Works out what an agent did from its trajectory, without Django."""
