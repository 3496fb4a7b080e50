"""Each tool's arguments. A class's name, in snake case, is its tool; its docstring is what a language model reads."""
