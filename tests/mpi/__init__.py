"""Real launches of small MPI programs under the recorder."""
