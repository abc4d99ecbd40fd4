"""`careful`: the small reader skims a passage, and a MiniLM rereads its likeliest sentences."""
