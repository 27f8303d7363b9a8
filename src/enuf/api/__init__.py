"""The public verbs: each checks its options and joins the folders above."""
