"""Asking a folder: files -> blocks -> passages -> an index -> hits -> answers."""
