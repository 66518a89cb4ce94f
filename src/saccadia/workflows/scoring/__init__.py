"""What a run against people takes in: the people to score on, and the predictions to score."""
