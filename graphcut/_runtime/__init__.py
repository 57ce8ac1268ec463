"""What any long computation needs: threads, randomness, progress, forks and memory limits."""
