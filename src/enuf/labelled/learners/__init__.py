"""What can learn a label from the other columns. One file a learner."""
