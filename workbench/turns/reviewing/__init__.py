"""Past turns as a person reads them, and the checks that a person asks for."""
