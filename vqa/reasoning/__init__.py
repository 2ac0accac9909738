"""From a question and a graph to an answer with evidence."""
