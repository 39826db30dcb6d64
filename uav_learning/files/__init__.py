"""Reading users' files strictly, and writing them safely."""
