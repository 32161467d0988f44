"""Real applications from Debian under the recorder."""
