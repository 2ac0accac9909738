"""The graph finds the moment and the thing, and a vision-language model looks."""
