class InputError(Exception):
    """Wrong options or files. The message is one line, with the cause and the remedy."""
