"""The kinds of node, one to a file. `graph.py` lists them."""
