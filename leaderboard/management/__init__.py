"""Commands parse their arguments, call a query or an action, and print the outcome."""
