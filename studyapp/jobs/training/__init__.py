"""Fine-tunes each model on each dataset, into models/."""
