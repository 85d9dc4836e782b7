"""Ways to score the words of a WordGame, one a file."""
