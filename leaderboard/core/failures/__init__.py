"""Groups tests by what their names say, and groups failures by their messages."""
