"""The base classes that plugins build on."""
