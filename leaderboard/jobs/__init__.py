"""Long work that survives a lost message, a doubled one and a killed worker."""
