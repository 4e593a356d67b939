"""These modules look after a whole site: they set it up, back it up, restore it and check it."""
