"""Each module or package here is one tool: the function of the same name. The registry finds them by itself."""
