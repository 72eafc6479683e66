"""What the text in a column means: codes, quantities, dates, lists, places."""
