"""Language models behind a server that speaks OpenAI's chat completions. None of it needs torch."""
