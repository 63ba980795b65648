"""Chat pages, and a browser with the connector in it."""
