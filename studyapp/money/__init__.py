"""What is owed, the ledger and the budget."""
