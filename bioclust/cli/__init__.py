"""The command line: it parses, calls the API and writes files."""
