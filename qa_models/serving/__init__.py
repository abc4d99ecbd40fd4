"""Private: the HTTP app and its page."""
