"""What participants and the researcher wait for, beside the released version."""
