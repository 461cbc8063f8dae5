"""What a dialect works with while one file is read: its text, captures and scopes."""
