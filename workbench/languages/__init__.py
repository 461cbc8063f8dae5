"""All that is known of each language, one folder a language."""
