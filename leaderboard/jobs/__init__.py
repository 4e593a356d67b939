"""Jobs are long work that survives a lost message, a doubled one and a killed worker."""
