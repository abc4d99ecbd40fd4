"""Turns each kind of file into blocks. Each library is imported when its format is first met."""
