"""The layouts in which n-grams are scored where they lie: ours and KenLM's."""
