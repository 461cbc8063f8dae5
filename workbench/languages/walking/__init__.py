"""What a walker works with while it follows a route from file to file."""
