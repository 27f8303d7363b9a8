"""What can be forecast. Each task says how to train and test on its documents."""
