"""The test runners, one folder a runner."""
