"""The methods of Generator, in base classes by kind."""
